// Text from a file, a driver or a user goes through here on its way into a message.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace gpubin::internal {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Whether the text is the same between quotation marks, in a message or in JSON. The loop has no
// early exit, so that the compiler can test many bytes at once.
inline bool needs_no_escaping(std::string_view text) {
  uint8_t special = 0;
  for (const char c : text)
    special |= static_cast<uint8_t>(c < ' ' || c > '~' || c == '"' || c == '\\');
  return special == 0;
}

// Escapes whatever a terminal would act on.
inline std::string printable(std::string_view text) {
  if (needs_no_escaping(text)) return std::string(text);
  const std::string quoted = fmt::format("{:?}", text);
  return quoted.substr(1, quoted.size() - 2);
}

// The same, but line breaks and quotation marks stay as they are.
inline std::string printable_lines(std::string_view text) {
  std::string result;
  for (size_t end = 0; (end = text.find_first_of("\n\"")) != std::string_view::npos;) {
    result += printable(text.substr(0, end)) + text[end];
    text.remove_prefix(end + 1);
  }
  return result + printable(text);
}

inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

inline std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

// The parts between any of `separators`, without those that are empty.
inline std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (size_t start = 0;
       (start = text.find_first_not_of(separators, start)) != std::string_view::npos;) {
    start += parts.emplace_back(text.substr(start, text.find_first_of(separators, start) - start))
                 .size();
  }
  return parts;
}

// Removes `prefix` from the front of `text`, if it is there.
inline bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Removes and returns what comes before the separator, and removes the separator too.
inline std::string_view take_before(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), field.size() + 1));
  return field;
}

// As text.find(), but many times faster where the needle's first byte is common.
inline size_t find_text(std::string_view text, std::string_view needle, size_t from = 0) {
  if (from >= text.size()) return std::string_view::npos;
  const void* found = memmem(&text[from], text.size() - from, needle.data(), needle.size());
  return found ? static_cast<size_t>(static_cast<const char*>(found) - text.data())
               : std::string_view::npos;
}

// "a", "a and b", "a, b and c".
inline std::string in_words(const std::vector<std::string>& items,
                            std::string_view last = " and ") {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 == items.size() ? last : ", ";
    text += items[i];
  }
  return text;
}

// "1 bundle", "2 bundles".
inline std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace gpubin::internal
