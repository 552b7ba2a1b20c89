// How many blocks of a kernel a GPU holds at once. The sizes of the register files are those of
// LLVM's AMDGPUBaseInfo.cpp, and the granules of LDS are those of Mesa's ac_gpu_info.c and LLVM.
// Too high an answer hangs a cooperative launch, so where they are unknown the figures are low.
#pragma once

#include "backends/amdgpu/kernel_descriptor.h"
#include "base/amd_generation.h"

namespace gpubin::internal::plugin::amdgpu {

struct ComputeUnits {
  AmdGeneration generation;
  uint32_t count;
  uint32_t simds;  // These three are of each unit.
  uint32_t waves;
  uint64_t lds_bytes;
};

uint64_t resident_blocks(const ComputeUnits& units, const KernelDescriptor& kernel,
                         uint32_t block_threads, uint64_t lds_bytes);

}  // namespace gpubin::internal::plugin::amdgpu
