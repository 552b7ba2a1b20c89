// One line of /proc/PID/maps. Nothing here allocates, so a signal handler may use it.
#pragma once

#include <cstdint>

#include "base/number.h"
#include "base/text.h"

namespace gpubin::internal {

// 7f2c4a000000-7f2c4a021000 r-xp 00000000 fe:00 1234      /usr/lib/libx.so
struct MapsLine {
  uint64_t start;
  uint64_t end;
  std::string_view permissions;  // Four letters.
  uint32_t device_major;
  uint32_t device_minor;
  uint64_t inode;
  std::string_view path;  // Empty unless a file is mapped.
};

inline std::optional<MapsLine> parse_maps_line(std::string_view line) {
  const auto start = parse_number<uint64_t>(take_before(line, '-'), 16);
  const auto end = parse_number<uint64_t>(take_before(line, ' '), 16);
  const std::string_view permissions = take_before(line, ' ');
  const auto offset = parse_number<uint64_t>(take_before(line, ' '), 16);
  const auto high = parse_number<uint32_t>(take_before(line, ':'), 16);
  const auto low = parse_number<uint32_t>(take_before(line, ' '), 16);
  const auto inode = parse_number<uint64_t>(take_before(line, ' '));
  if (!start || !end || permissions.size() != 4 || !offset || !high || !low || !inode) return {};
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ')));
  if (!line.starts_with('/')) line = {};
  return MapsLine{*start, *end, permissions, *high, *low, *inode, line};
}

}  // namespace gpubin::internal
