// Compares the kernels of two releases.
#pragma once

#include "commands/diff/profile.h"

namespace gpubin::app {

// What happened, on each GPU, to the kernels that both releases have.
struct KernelReach {
  GpuSet lost = no_gpus();
  GpuSet gained = no_gpus();
  GpuSet now_jit = no_gpus();
  GpuSet no_longer_jit = no_gpus();
};

// Fills in the part of `report` that is about kernels.
KernelReach compare_kernels(const KernelProfiles& before, const KernelProfiles& after,
                            DiffReport& report);

}  // namespace gpubin::app
