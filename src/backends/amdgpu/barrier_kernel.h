// Where grid.sync() uses the global wave sync, a kernel must first tell that barrier how many
// blocks to expect. It has seven instructions, so we hold them as words, and building gpubin needs
// no GPU compiler.
#pragma once

#include <elf.h>

#include <string>

#include "base/amd_generation.h"

namespace gpubin::internal::plugin::amdgpu {

// Its one argument has 32 bits: the number of blocks, less one.
inline constexpr const char* kBarrierKernelSymbol = "set_barrier.kd";

// A code object for the same target as `model`, which the GPU has already loaded.
std::string make_barrier_image(const AmdGeneration& gpu, const Elf64_Ehdr& model);

}  // namespace gpubin::internal::plugin::amdgpu
