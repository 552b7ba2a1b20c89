#include <sys/utsname.h>

#include <nlohmann/json.hpp>

#include "commands/devices/report.h"
#include "machines/fleet.h"
#include "machines/saved_devices.h"

namespace gpubin::app {

Json to_json(const DevicesReport& report) {
  utsname system{};
  uname(&system);
  Json result = {{"format_version", kDevicesFormatVersion},
                 {"node", system.nodename},
                 {"devices", Json::array()},
                 {"backends", Json::array()}};
  for (const Device& device : report.devices) {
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
  for (const KfdGpu& gpu : report.unusable) {
    result["devices"].push_back({{"backend", "amdgpu"},
                                 {"name", gpu.name},
                                 {"target", gpu.target},
                                 {"usable", false},
                                 {"xnack_assumed", gpu.xnack_assumed}});
  }
  for (const gpubin_backend_info& backend : report.backends) {
    Json item = {{"name", backend.name}, {"environment", environment_of(backend)}};
    if (backend.device_count == 0 || *backend.reason != '\0') item["reason"] = backend.reason;
    result["backends"].push_back(std::move(item));
  }
  return result;
}

}  // namespace gpubin::app
