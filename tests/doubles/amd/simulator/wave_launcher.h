// Gives each wave of a dispatch the state in which its kernel expects to start. LLVM's AMDGPU guide
// describes it, under "Initial Kernel Execution State".
#pragma once

#include <llvm/Support/AMDHSAKernelDescriptor.h>

#include "simulator/wave.h"

namespace simulator {

using Extent = std::array<uint32_t, 3>;

inline uint32_t divide_up(uint32_t value, uint32_t divisor) {
  return static_cast<uint32_t>((uint64_t{value} + divisor - 1) / divisor);
}

struct WavePlace {
  Extent group_id;
  Extent group_size;
  uint32_t index;         // In its workgroup.
  uint64_t scratch_slot;  // Among the waves that are on the GPU together.
};

class WaveLauncher {
 public:
  // It throws an Ending if the dispatch cannot start.
  WaveLauncher(const Dispatch& dispatch, Machine& machine);

  uint32_t waves_in(const Extent& size) const {
    return divide_up(size[0] * size[1] * size[2], lanes_);
  }
  Wave start(const WavePlace& place, std::span<char> lds) const;

 private:
  bool has(Processor::Trait trait) const { return dispatch_.processor.has(trait); }
  uint32_t rsrc2(int32_t mask) const;

  void find_scratch();
  void set_user_registers(Wave& wave) const;
  void set_system_registers(Wave& wave, const WavePlace& place) const;
  void set_lanes(Wave& wave, const WavePlace& place) const;

  const Dispatch& dispatch_;
  Machine& machine_;
  Memory& memory_;
  llvm::amdhsa::kernel_descriptor_t kernel_{};
  unsigned lanes_ = kMaxLanes;
  uint64_t wave_scratch_bytes_ = 0;
};

}  // namespace simulator
