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

// Returns the processor's target, with a setting for each feature that it has.
std::string with_features(const std::string& processor, bool sramecc) {
  try {
    std::string target = canonical_target(processor);
    if (const size_t at = target.find("sramecc+"); at != std::string::npos && !sramecc)
      target.replace(at, 8, "sramecc-");
    return target;
  } catch (const Error&) {
    return processor;  // The processor is newer than gpubin.
  }
}

}  // namespace

std::vector<KfdGpu> gpus_without_rocr() {
  for (const gpubin_backend_info& backend : backends()) {
    if (std::string_view(backend.name) == "amdgpu" && backend.device_count > 0) return {};
  }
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
    const std::string processor =
        fmt::format("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100);
    const std::string target =
        with_features(processor, (properties["capability"] & kSrameccCapability) != 0);
    gpus.push_back(
        {fmt::format("PCI device {:04x}:{:04x}", properties["vendor_id"], properties["device_id"]),
         target, target.find("xnack") != std::string::npos});
  }
  return gpus;
}

}  // namespace gpubin::app
