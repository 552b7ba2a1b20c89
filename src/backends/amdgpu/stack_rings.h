// Where kernels with the default stack run, on a GPU whose rings keep their scratch memory.
//
// ROCr sizes a ring's scratch for every wave that the GPU can hold, however small the grid. Most
// GPUs give a large block back after each launch. From the MI300, a ring keeps it, and 16 KiB for
// each thread is then 10 GB for each ring. A smaller stack would overflow in silence, into the next
// wave's. So the stack keeps its size, and the queues take turns on one ring.
#pragma once

#include <condition_variable>

#include "backends/amdgpu/completion.h"
#include "backends/amdgpu/ring_pool.h"

namespace gpubin::internal::plugin::amdgpu {

inline bool keeps_large_scratch(const AmdGeneration& gpu) {
  return (gpu.major == 9 && gpu.minor >= 4) || gpu.is_at_least(12, 5);
}

// Like its GPU, it lasts as long as the process.
class StackRings {
 public:
  explicit StackRings(const Agent& agent) : agent_(agent), rings_(agent) {}

  // Returns when the launch has ended. The packet's signal is `done`.
  Result<> run(const Packet& packet, const Completion& done, bool is_timed);

 private:
  class Turn;

  const Agent& agent_;
  RingPool rings_;
  std::mutex mutex_;
  std::condition_variable turn_ended_;
  const Turn* turn_ = nullptr;
};

}  // namespace gpubin::internal::plugin::amdgpu
