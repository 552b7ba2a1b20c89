#include "machines/kfd_topology.h"

#include <cstdlib>
#include <filesystem>
#include <gpubin/gpubin.hpp>

#include "base/kfd_nodes.h"

namespace gpubin::app {

std::vector<KfdGpu> gpus_without_rocr() {
  constexpr uint64_t kSrameccCapability = 0x04000000;
  if (!devices_of("amdgpu").empty()) return {};
  const char* other_root = std::getenv("GPUBIN_KFD_TOPOLOGY");
  const char* root = other_root ? other_root : internal::kKfdTopology;
  std::vector<KfdGpu> gpus;
  std::error_code ignored;
  for (size_t node = 0; std::filesystem::exists(fmt::format("{}/nodes/{}", root, node), ignored);
       ++node) {
    std::map<std::string, uint64_t> properties = internal::read_kfd_properties(root, node);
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
