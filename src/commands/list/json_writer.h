// Writes JSON a piece at a time, in the layout of json_text(). The kernels of a large library make
// hundreds of megabytes, which would take several times that as a tree of values.
#pragma once

#include <llvm/Support/JSON.h>

#include <nlohmann/json.hpp>

#include "commands/common/json.h"

namespace gpubin::app {

// LLVM's stream lays the text out. This remembers what is open, so that a failure can end it all.
class JsonWriter {
 public:
  // The text is to go inside that many objects and arrays.
  explicit JsonWriter(size_t outer_depth = 0) {
    sink_.SetBufferSize(4096);  // The stream writes a character at a time.
    while (depth() < outer_depth) begin_array();
    take();
  }
  ~JsonWriter() {
    end_until(0);
    stream_.flush();
  }

  void begin_object() { begin(&Stream::objectBegin, &Stream::objectEnd); }
  void begin_array() { begin(&Stream::arrayBegin, &Stream::arrayEnd); }
  // Ends the innermost object or array.
  void end() {
    const Open open = open_.pop_back_val();
    (stream_.*open.end)();
    if (open.has_key) stream_.attributeEnd();
  }
  void end_until(size_t wanted_depth) {
    while (depth() > wanted_depth) end();
  }
  size_t depth() const { return open_.size(); }

  // Inside an object, each value follows a call of this.
  JsonWriter& key(llvm::StringRef name) {
    stream_.attributeBegin(name);
    has_key_ = true;
    return *this;
  }

  // LLVM would pass on what is not ASCII, and some of that is not safe on a terminal.
  void string(std::string_view text) {
    internal::needs_no_escaping(text) ? plain(llvm::StringRef(text)) : splice(json_text(text));
  }
  void number(uint64_t value) { plain(value); }
  // NOLINTNEXTLINE(misc-no-recursion): the trees are our own, and shallow
  void value(const Json& tree) {
    if (!tree.is_structured()) {
      splice(json_text(tree));
      return;
    }
    tree.is_object() ? begin_object() : begin_array();
    for (const auto& item : tree.items())
      (tree.is_object() ? key(item.key()) : *this).value(item.value());
    end();
  }
  // As add_error(), for the innermost object.
  void error(const Error& cause) {
    Json object;
    add_error(object, cause);
    for (const auto& member : object.items()) key(member.key()).value(member.value());
  }
  // Adds a value that another writer made for this depth.
  void splice(std::string_view text) {
    stream_.rawValue(internal::trimmed(text));
    end_value();
  }

  // The text that has not been taken yet.
  size_t size() const { return sink_.tell(); }
  std::string take() {
    stream_.flush();
    return std::exchange(text_, {});
  }

 private:
  using Stream = llvm::json::OStream;

  struct Open {
    void (Stream::*end)();
    bool has_key;
  };

  void begin(void (Stream::*start)(), void (Stream::*finish)()) {
    (stream_.*start)();
    open_.push_back({finish, std::exchange(has_key_, false)});
  }
  void plain(const llvm::json::Value& value) {
    stream_.value(value);
    end_value();
  }
  void end_value() {
    if (std::exchange(has_key_, false)) stream_.attributeEnd();
  }

  std::string text_;
  llvm::raw_string_ostream sink_{text_};
  Stream stream_{sink_, /*IndentSize=*/2};
  llvm::SmallVector<Open> open_;
  bool has_key_ = false;  // For the next value.
};

}  // namespace gpubin::app
