// The files in which Linux's driver for AMD GPUs describes each node, which is a CPU or a GPU.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cinttypes>
#include <cstdio>
#include <map>
#include <memory>
#include <string>

namespace gpubin::internal {

inline constexpr const char* kKfdTopology = "/sys/devices/virtual/kfd/kfd/topology";

using KfdFile = std::unique_ptr<FILE, int (*)(FILE*)>;

inline KfdFile open_kfd_file(const char* topology, size_t node, const char* name) {
  const std::string path = fmt::format("{}/nodes/{}/{}", topology, node, name);
  return {std::fopen(path.c_str(), "re"), std::fclose};
}

// In a container, a GPU that was not passed in has none that can be read.
inline std::map<std::string, uint64_t> read_kfd_properties(const char* topology, size_t node) {
  const KfdFile file = open_kfd_file(topology, node, "properties");
  std::map<std::string, uint64_t> properties;
  std::array<char, 64> name{};
  uint64_t value = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the kernel writes this file
  while (file && std::fscanf(file.get(), "%63s %" SCNu64, name.data(), &value) == 2)
    properties[name.data()] = value;
  return properties;
}

}  // namespace gpubin::internal
