#include "backends/amdgpu/hidden_arguments.h"

#include <hsa/amd_hsa_queue.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace gpubin::internal::plugin::amdgpu {
namespace {

template <size_t Axis>
uint64_t block_count(const LaunchContext& context) {
  return context.launch.grid[Axis];
}

template <size_t Axis>
uint64_t group_size(const LaunchContext& context) {
  return context.launch.block[Axis];
}

uint64_t grid_dims(const LaunchContext& context) { return dimensions(context.launch); }

uint64_t dynamic_lds(const LaunchContext& context) { return context.launch.shared_bytes; }

// Every ROCr queue is the first member of an amd_queue_t.
uint64_t private_base(const LaunchContext& context) {
  return reinterpret_cast<const amd_queue_t*>(context.queue)->private_segment_aperture_base_hi;
}

uint64_t shared_base(const LaunchContext& context) {
  return reinterpret_cast<const amd_queue_t*>(context.queue)->group_segment_aperture_base_hi;
}

uint64_t queue_pointer(const LaunchContext& context) {
  return reinterpret_cast<uint64_t>(context.queue);
}

template <uint64_t LaunchContext::* Address>
uint64_t service(const LaunchContext& context) {
  return context.*Address;
}

struct Kind {
  std::string_view name;
  decltype(HiddenArgument::value) value;
};

constexpr std::array kKinds = {
    Kind{"hidden_block_count_x", block_count<0>},
    Kind{"hidden_block_count_y", block_count<1>},
    Kind{"hidden_block_count_z", block_count<2>},
    Kind{"hidden_group_size_x", group_size<0>},
    Kind{"hidden_group_size_y", group_size<1>},
    Kind{"hidden_group_size_z", group_size<2>},
    Kind{"hidden_grid_dims", grid_dims},
    Kind{"hidden_dynamic_lds_size", dynamic_lds},
    Kind{"hidden_private_base", private_base},
    Kind{"hidden_shared_base", shared_base},
    Kind{"hidden_queue_ptr", queue_pointer},
    Kind{kHostcallKind, service<&LaunchContext::hostcall>},
    Kind{kPhasedHostcallKind, service<&LaunchContext::hostcall>},
    Kind{kHeapKind, service<&LaunchContext::heap>},
    Kind{kPrintBufferKind, service<&LaunchContext::print_buffer>},
    Kind{"hidden_multigrid_sync_arg", service<&LaunchContext::grid_info>},
};

}  // namespace

std::optional<HiddenArgument> hidden_argument(const gpubin_backend_parameter& parameter) {
  const auto* kind = std::ranges::find(kKinds, parameter.hidden_kind, &Kind::name);
  if (kind == kKinds.end()) return std::nullopt;
  return HiddenArgument{kind->value, parameter.offset,
                        std::min<uint32_t>(parameter.size, sizeof(uint64_t))};
}

void fill_hidden_arguments(std::span<const HiddenArgument> arguments, const LaunchContext& context,
                           char* kernargs) {
  for (const HiddenArgument& argument : arguments) {
    const uint64_t value = argument.value(context);
    std::memcpy(kernargs + argument.offset, &value, argument.size);
  }
}

uint16_t dimensions(const gpubin_backend_launch& launch) {
  if (launch.grid[2] > 1 || launch.block[2] > 1) return 3;
  return launch.grid[1] > 1 || launch.block[1] > 1 ? 2 : 1;
}

}  // namespace gpubin::internal::plugin::amdgpu
