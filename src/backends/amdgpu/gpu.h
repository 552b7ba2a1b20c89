// All that the queues of one GPU share. It lasts as long as the process.
#pragma once

#include "backends/amdgpu/cooperative.h"
#include "backends/amdgpu/heap.h"
#include "backends/amdgpu/ring_pool.h"
#include "backends/amdgpu/stack_rings.h"

namespace gpubin::internal::plugin::amdgpu {

// What a kernel that recurses or calls through a pointer gets beyond its fixed scratch, by default.
// It is what LLVM's own runtime gives.
inline constexpr uint32_t kDefaultStackBytes = 16 << 10;
// A wave of 64 can have 8,191 KiB of scratch on every generation.
inline constexpr uint32_t kMaxScratchBytes = 8191 * 1024 / 64;

struct Gpu {
  Gpu(hsa_agent_t handle, const Host& host) : agent{.handle = handle, .host = host} {}

  Agent agent;
  Copier copier{agent};
  Heap heap{agent, copier};
  RingPool rings{agent};
  CooperativeQueue cooperative{agent, copier};
  StackRings stack_rings{agent};
  std::atomic<uint32_t> stack_bytes = 0;  // 0 until it is set.
  std::atomic<const gpubin_backend_output*> output = nullptr;

  const Print print = [this](std::string_view text, bool is_error) {
    if (const gpubin_backend_output* to = output; to && !text.empty())
      to->write(to->context, text.data(), text.size(), is_error ? 1 : 0);
  };
};

Result<std::unique_ptr<Queue>> create_queue(Gpu& gpu);

}  // namespace gpubin::internal::plugin::amdgpu
