// These tests run the real ROCr, over the double of the kernel driver.
#pragma once

#include "support/process.h"

namespace test {

// The first of `gpus`, which is a list such as "gfx906:sramecc+,gfx1030".
inline gpubin::Device start_gpu(const std::string& gpus, Environment environment = {}) {
  environment.emplace("KFD_DOUBLE_GPUS", gpus);
  environment.emplace("HSA_XNACK", "0");
  set_up_machine(environment);
  return gpubin::Device::find("amdgpu");
}

// Whether this is ROCr 6.3, which of the three loads code object version 6.
inline bool loads_version_6(gpubin::Device device) {
  return device.info().max_code_object_version == 0;
}

}  // namespace test
