// Reads the AMD GPUs that the kernel lists, for machines where ROCr is missing or cannot start.
#pragma once

#include <string>
#include <vector>

namespace gpubin::app {

struct KfdGpu {
  std::string name;
  std::string target;
  // The target's xnack setting is a guess, since xnack is a mode of the process and not of the GPU.
  bool xnack_assumed;
};

// Returns nothing if the amdgpu backend has a device, since ROCr's own answer is then better.
std::vector<KfdGpu> gpus_without_rocr();

}  // namespace gpubin::app
