#pragma once

#include <charconv>
#include <memory>
#include <optional>
#include <string_view>

namespace gpubin::internal {

// The number that is the whole of `text`, if it fits in T. `base` is as for std::from_chars.
template <class T, class... Base>
std::optional<T> parse_number(std::string_view text, Base... base) {
  T value{};
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(std::to_address(text.begin()), end, value, base...);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return value;
}

}  // namespace gpubin::internal
