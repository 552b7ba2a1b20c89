#include "base/own_mappings.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/number.h"

namespace gpubin::internal {
namespace {

// A line is like "7f00-7f80 r--p 00000000 fe:00 1234    /usr/lib/libx.so".
bool is_read_only_around(std::string_view line, uintptr_t address) {
  const size_t dash = line.find('-');
  const size_t blank = line.find(' ');
  if (blank == std::string_view::npos || dash > blank) return false;
  const auto start = parse_number<uintptr_t>(line.substr(0, dash), 16);
  const auto end = parse_number<uintptr_t>(line.substr(dash + 1, blank - dash - 1), 16);
  return start && end && *start <= address && address < *end &&
         line.substr(blank).starts_with(" r-");
}

}  // namespace

OwnMapping::OwnMapping(const void* address) {
  const int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  if (maps < 0) return;
  std::array<char, 4096> chunk{};
  size_t filled = 0;
  for (ssize_t count = 0; size_ == 0 && (count = read(maps, chunk.data(), chunk.size())) > 0;) {
    for (const char c : std::span(chunk).first(static_cast<size_t>(count))) {
      if (c != '\n') {
        if (filled < line_.size()) line_[filled++] = c;
        continue;
      }
      const std::string_view line(line_.data(), filled);
      filled = 0;
      if (!is_read_only_around(line, reinterpret_cast<uintptr_t>(address))) continue;
      size_ = line.size();
      path_start_ = std::min(line.find('/'), size_);
      break;
    }
  }
  close(maps);
}

}  // namespace gpubin::internal
