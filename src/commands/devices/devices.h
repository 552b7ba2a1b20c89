// Finds this machine's devices, and the reasons for those that are missing.
#pragma once

#include <gpubin/gpubin.hpp>

#include "machines/kfd_topology.h"

namespace gpubin::app {

struct DevicesReport {
  std::vector<Device> devices;
  std::vector<KfdGpu> unusable;  // The kernel lists these, but ROCr cannot reach them.
  std::vector<gpubin_backend_info> backends;
};

DevicesReport find_devices();

std::vector<std::string_view> capabilities_of(Device device);

}  // namespace gpubin::app
