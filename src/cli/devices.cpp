// gpubin devices: shows each device and its target, and says why a backend has no device.
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <nlohmann/json.hpp>

#include "cli/output.h"
#include "inspect/machines/fleet.h"
#include "inspect/machines/kfd_topology.h"
#include "inspect/machines/saved_devices.h"

namespace gpubin::cli {
namespace {

using inspect::environment_of;

// Scripts rely on these names, which docs/cli.md lists.
std::vector<std::string_view> capabilities_of(Device device) {
  constexpr std::array<std::pair<gpubin_capability, std::string_view>, 9> kNames = {{
      {GPUBIN_CAN_PRINT, "printf"},
      {GPUBIN_CAN_MALLOC, "malloc"},
      {GPUBIN_CAN_RUN_OPENMP, "openmp"},
      {GPUBIN_CAN_LAUNCH_COOPERATIVELY, "cooperative"},
      {GPUBIN_CAN_LAUNCH_CLUSTERS, "clusters"},
      {GPUBIN_CAN_SET_LIMITS, "limits"},
      {GPUBIN_CAN_LINK, "linking"},
      {GPUBIN_CAN_QUEUE_COPIES, "queued_copies"},
      {GPUBIN_CAN_TIME, "timing"},
  }};
  std::vector<std::string_view> names;
  for (const auto& [capability, name] : kNames) {
    if (device.can(capability)) names.push_back(name);
  }
  return names;
}

std::string runtime_of(const gpubin_device_info& device) {
  if (device.cuda_driver_version != 0) {
    return fmt::format(" (driver for CUDA {})",
                       inspect::format_cuda_version(device.cuda_driver_version));
  }
  if (device.max_code_object_version != 0)
    return fmt::format(" (code objects up to v{})", device.max_code_object_version);
  if (device.max_rocm_version == 0) return "";
  return fmt::format(" (ROCm {} or older)", inspect::format_cuda_version(device.max_rocm_version));
}

void print_text(const std::vector<Device>& list) {
  size_t width = 0;
  for (const Device& device : list) width = std::max(width, std::strlen(device.info().target));
  size_t index = 0;
  for (const Device& device : list) {
    const gpubin_device_info info = device.info();
    fmt::print("{}  {:6}  {:{}}  {}{}\n", index++, info.backend, info.target, width, info.name,
               runtime_of(info));
    if (const auto names = capabilities_of(device); !names.empty())
      fmt::print("   supports {}\n", fmt::join(names, ", "));
  }
  for (const inspect::KfdGpu& gpu : inspect::gpus_without_rocr()) {
    fmt::print("-  amdgpu  {}  {} (not usable; as the kernel lists it{})\n", gpu.target, gpu.name,
               gpu.xnack_assumed ? ", with xnack assumed" : "");
  }
  for (const gpubin_backend_info& backend : backends()) {
    if (backend.device_count == 0 || *backend.reason != '\0') {
      fmt::print("{}{}: {}\n", backend.name, backend.device_count == 0 ? " has no device" : "",
                 backend.reason);
    }
    if (*backend.environment) {
      fmt::print("{} is affected by {}\n", backend.name, fmt::join(environment_of(backend), " "));
    }
  }
}

Json to_json(const std::vector<Device>& list) {
  utsname system{};
  uname(&system);
  Json result = {{"format_version", inspect::kDevicesFormatVersion},
                 {"node", system.nodename},
                 {"devices", Json::array()},
                 {"backends", Json::array()}};
  for (const Device& device : list) {
    const gpubin_device_info info = device.info();
    Json item = {{"backend", info.backend}, {"name", info.name}, {"target", info.target}};
    if (info.max_code_object_version != 0)
      item["max_code_object_version"] = info.max_code_object_version;
    if (info.max_rocm_version != 0) item["max_rocm_version"] = info.max_rocm_version;
    if (*info.pci_address != '\0') item["pci_address"] = info.pci_address;
    if (*info.uuid != '\0') item["uuid"] = info.uuid;
    if (info.cuda_driver_version != 0) item["cuda_driver_version"] = info.cuda_driver_version;
    item["capabilities"] = capabilities_of(device);
    result["devices"].push_back(std::move(item));
  }
  for (const inspect::KfdGpu& gpu : inspect::gpus_without_rocr()) {
    result["devices"].push_back({{"backend", "amdgpu"},
                                 {"name", gpu.name},
                                 {"target", gpu.target},
                                 {"usable", false},
                                 {"xnack_assumed", gpu.xnack_assumed}});
  }
  for (const gpubin_backend_info& backend : backends()) {
    Json item = {{"name", backend.name}, {"environment", environment_of(backend)}};
    if (backend.device_count == 0 || *backend.reason != '\0') item["reason"] = backend.reason;
    result["backends"].push_back(std::move(item));
  }
  return result;
}

}  // namespace

Exit devices(const DevicesOptions& options) {
  if (options.json) {
    // The lines of many nodes may be interleaved in one file, so a document is a single line.
    print_json(to_json(gpubin::devices()), /*one_line=*/!is_terminal(stdout));
  } else {
    print_text(gpubin::devices());
  }
  return Exit::Yes;
}

}  // namespace gpubin::cli
