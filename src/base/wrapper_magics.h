// A wrapper is the record through which compiled code gives a bundle to HIP or CUDA. It starts with
// one of these, a 32-bit version, and the bundle's address.
#pragma once

#include <cstdint>

namespace gpubin::internal {

inline constexpr uint32_t kHipWrapperMagic = 0x48495046;
inline constexpr uint32_t kCudaWrapperMagic = 0x466243B1;

constexpr bool is_wrapper_magic(uint32_t magic) {
  return magic == kHipWrapperMagic || magic == kCudaWrapperMagic;
}

}  // namespace gpubin::internal
