#include "commands/list/json_writer.h"

#include <nlohmann/json.hpp>

namespace gpubin::app {

void JsonWriter::new_line() {
  text_ += '\n';
  text_.append(2 * depth(), ' ');
}

void JsonWriter::begin_item() {
  if (std::exchange(follows_key_, false) || closers_.empty()) return;
  if (std::exchange(has_items_, true)) text_ += ',';
  new_line();
}

void JsonWriter::begin(char opener, char closer) {
  begin_item();
  text_ += opener;
  closers_ += closer;
  has_items_ = false;
}

void JsonWriter::end() {
  const char closer = closers_.back();
  closers_.pop_back();
  if (std::exchange(has_items_, true)) new_line();
  text_ += closer;
}

void JsonWriter::end_until(size_t wanted_depth) {
  while (depth() > wanted_depth) end();
}

JsonWriter& JsonWriter::key(std::string_view name) {
  begin_item();
  text_.append("\"").append(name).append("\": ");
  follows_key_ = true;
  return *this;
}

void JsonWriter::string(std::string_view text) {
  if (!internal::needs_no_escaping(text)) {
    value(text);
    return;
  }
  begin_item();
  text_.append("\"").append(text).append("\"");
}

void JsonWriter::number(uint64_t value) {
  const fmt::format_int digits(value);
  splice({digits.data(), digits.size()});
}

void JsonWriter::value(const Json& tree) {
  begin_item();
  for (const char c : json_text(tree)) {
    if (c == '\n') {
      new_line();
    } else {
      text_ += c;
    }
  }
}

void JsonWriter::error(const Error& cause) {
  Json object;
  add_error(object, cause);
  for (const auto& member : object.items()) key(member.key()).value(member.value());
}

void JsonWriter::splice(std::string_view text) {
  begin_item();
  text_ += text;
}

}  // namespace gpubin::app
