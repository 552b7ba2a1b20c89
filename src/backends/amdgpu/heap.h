// The host's part in a kernel's malloc. The allocator itself is linked into the kernel. It keeps
// its state in memory that we give it, and asks through hostcall for slabs and for large blocks.
#pragma once

#include <mutex>
#include <unordered_map>

#include "backends/amdgpu/copier.h"

namespace gpubin::internal::plugin::amdgpu {

// There is one for each GPU, which all modules share. It lasts as long as the process.
class Heap {
 public:
  Heap(const Agent& agent, Copier& copier) : agent_(agent), copier_(copier) {}

  // The address of the allocator's state. The first call makes it.
  Result<uint64_t> state();

  void set_limit(uint64_t bytes);
  // 0 if the memory or the limit has run out. `owner` is null unless the allocator's state is part
  // of a module, as it is up to code object version 4.
  uint64_t allocate(uint64_t size, const ModuleInfo* owner);
  // It ignores an address that it did not give.
  void deallocate(uint64_t address);
  void deallocate_all_of(const ModuleInfo& owner);

 private:
  struct Block {
    PoolMemory memory;
    uint64_t size;
    const ModuleInfo* owner;
  };

  const Agent& agent_;
  Copier& copier_;
  std::mutex state_mutex_;
  PoolMemory state_;
  std::mutex mutex_;  // Guards all below. It is never held while waiting for the GPU.
  std::unordered_map<uint64_t, Block> blocks_;
  uint64_t used_ = 0;
  uint64_t limit_ = UINT64_MAX;
};

}  // namespace gpubin::internal::plugin::amdgpu
