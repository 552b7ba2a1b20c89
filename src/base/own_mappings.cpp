#include "base/own_mappings.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdint>
#include <span>
#include <utility>

#include "base/maps_line.h"

namespace gpubin::internal {

OwnMapping::OwnMapping(const void* address) {
  const int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  if (maps < 0) return;
  const auto wanted = reinterpret_cast<uintptr_t>(address);
  std::array<char, 4096> chunk{};
  size_t filled = 0;
  for (ssize_t count = 0; size_ == 0 && (count = read(maps, chunk.data(), chunk.size())) > 0;) {
    for (const char c : std::span(chunk).first(static_cast<size_t>(count))) {
      if (c != '\n') {
        if (filled < line_.size()) line_[filled++] = c;
        continue;
      }
      const std::optional<MapsLine> line = parse_maps_line({line_.data(), filled});
      const size_t size = std::exchange(filled, 0);
      if (!line || wanted < line->start || wanted >= line->end) continue;
      size_ = size;
      path_start_ = size - (line->permissions.starts_with("r-") ? line->path.size() : 0);
      break;
    }
  }
  close(maps);
}

}  // namespace gpubin::internal
