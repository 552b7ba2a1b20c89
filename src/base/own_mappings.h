// Says which file lies behind an address of this process.
#pragma once

#include <array>
#include <climits>
#include <string_view>

namespace gpubin::internal {

// It allocates nothing, so a signal handler may use it.
class OwnMapping {
 public:
  explicit OwnMapping(const void* address);

  // Empty if the address is not in a read-only mapping of a file, or if /proc is not mounted.
  std::string_view path() const { return {line_.data() + path_start_, size_ - path_start_}; }

 private:
  std::array<char, PATH_MAX + 128> line_{};  // Of /proc/self/maps.
  size_t size_ = 0;
  size_t path_start_ = 0;
};

}  // namespace gpubin::internal
