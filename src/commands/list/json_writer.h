// Writes JSON a piece at a time, in the layout of print_json(). The kernels of a large library make
// hundreds of megabytes, which would take several times that as a tree of values.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "commands/common/json.h"

namespace gpubin::app {

class JsonWriter {
 public:
  // The text is to go inside that many objects and arrays.
  explicit JsonWriter(size_t outer_depth = 0) : outer_depth_(outer_depth) {}

  void begin_object() { begin('{', '}'); }
  void begin_array() { begin('[', ']'); }
  // Ends the innermost object or array.
  void end();
  void end_until(size_t wanted_depth);
  size_t depth() const { return outer_depth_ + closers_.size(); }

  // Inside an object, each value follows a call of this. The name must need no escaping.
  JsonWriter& key(std::string_view name);

  void string(std::string_view text);
  void number(uint64_t value);
  void value(const Json& tree);
  // As add_error(), for the innermost object.
  void error(const Error& cause);
  // Adds a value that another writer made for this depth.
  void splice(std::string_view text);

  // The text that has not been taken yet.
  size_t size() const { return text_.size(); }
  std::string take() { return std::exchange(text_, {}); }

 private:
  void begin(char opener, char closer);
  void begin_item();
  void new_line();

  size_t outer_depth_;
  std::string text_;
  std::string closers_;     // Of the open objects and arrays.
  bool has_items_ = false;  // In the innermost.
  bool follows_key_ = false;
};

}  // namespace gpubin::app
