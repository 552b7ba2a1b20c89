#include "machines/kfd_topology.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "base/errors.h"

namespace gpubin::app {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kSrameccCapability = 0x04000000;

}  // namespace

std::vector<KfdGpu> gpus_without_rocr() {
  if (!devices_of("amdgpu").empty()) return {};
  const char* other_root = std::getenv("GPUBIN_KFD_TOPOLOGY");
  const fs::path nodes =
      fs::path(other_root ? other_root : "/sys/devices/virtual/kfd/kfd/topology") / "nodes";
  std::vector<KfdGpu> gpus;
  std::error_code ignored;
  for (size_t node = 0; fs::exists(nodes / std::to_string(node), ignored); ++node) {
    // In a container, the properties of a GPU that was not passed in cannot be read.
    std::ifstream file(nodes / std::to_string(node) / "properties");
    std::map<std::string, uint64_t> properties;
    for (std::string key; file >> key;) file >> properties[key];
    const uint64_t version = properties["gfx_target_version"];
    if (properties["simd_count"] == 0 || version == 0) continue;
    std::string target =
        fmt::format("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100);
    const uint32_t features = processor_info(target).features;
    if ((features & GPUBIN_FEATURE_SRAMECC) != 0)
      target += (properties["capability"] & kSrameccCapability) != 0 ? ":sramecc+" : ":sramecc-";
    const bool has_xnack = (features & GPUBIN_FEATURE_XNACK) != 0;
    gpus.push_back(
        {fmt::format("PCI device {:04x}:{:04x}", properties["vendor_id"], properties["device_id"]),
         has_xnack ? target + ":xnack-" : target, has_xnack});
  }
  return gpus;
}

}  // namespace gpubin::app
