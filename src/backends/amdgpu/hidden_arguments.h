// The arguments that a compiler appends to a kernel's own. From code object v5 they are where
// blockDim and gridDim come from, so left at zero they give wrong results and no error.
#pragma once

#include <gpubin/backend.h>
#include <hsa/hsa.h>

#include <optional>
#include <span>
#include <string_view>

namespace gpubin::internal::plugin::amdgpu {

// What the values come from. An address is 0 if the launch does not get that service.
struct LaunchContext {
  const gpubin_backend_launch& launch;
  const hsa_queue_t* queue;
  uint64_t hostcall = 0;
  uint64_t heap = 0;
  uint64_t print_buffer = 0;
  uint64_t grid_info = 0;
};

inline constexpr std::string_view kHostcallKind = "hidden_hostcall_buffer";
inline constexpr std::string_view kPhasedHostcallKind = GPUBIN_BACKEND_PHASED_HOSTCALL_KIND;
inline constexpr std::string_view kHeapKind = "hidden_heap_v1";
inline constexpr std::string_view kPrintBufferKind = "hidden_printf_buffer";

struct HiddenArgument {
  uint64_t (*value)(const LaunchContext& context);
  uint32_t offset;
  uint32_t size;
};

// Nothing for the kinds that stay zero: offsets and remainders, since we launch whole blocks from
// the origin; and those of OpenCL's device queue.
std::optional<HiddenArgument> hidden_argument(const gpubin_backend_parameter& parameter);

void fill_hidden_arguments(std::span<const HiddenArgument> arguments, const LaunchContext& context,
                           char* kernargs);

// 1 to 3: up to the last axis with more than one work-item.
uint16_t dimensions(const gpubin_backend_launch& launch);

}  // namespace gpubin::internal::plugin::amdgpu
