#include "backends/amdgpu/heap.h"

#include "base/bytes.h"

namespace gpubin::internal::plugin::amdgpu {
namespace {

constexpr size_t kStateBytes = 128 << 10;
// The allocator finds a slab by masking an address, so a slab must be aligned to its size.
constexpr uint64_t kSlabBytes = 2 << 20;

}  // namespace

Result<uint64_t> Heap::state() {
  const std::scoped_lock lock(state_mutex_);
  if (!state_) {
    PoolMemory memory = TRY(allocate_for(agent_, agent_.memory, kStateBytes));
    const std::vector<char> zeros(kStateBytes);
    TRY(copier_.write(address_of(memory.get()), zeros.data(), zeros.size()));
    state_ = std::move(memory);
  }
  return address_of(state_.get());
}

void Heap::set_limit(uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  limit_ = bytes;
}

uint64_t Heap::allocate(uint64_t size, const ModuleInfo* owner) {
  const std::scoped_lock lock(mutex_);
  if (size == 0 || used_ > limit_ || size > limit_ - used_) return 0;
  const uint64_t alignment = size == kSlabBytes ? kSlabBytes : 1;
  Result<PoolMemory> memory = allocate_for(agent_, agent_.memory, size);
  // ROCr aligns so large a block as a rule, but does not promise to.
  if (memory && address_of(memory->get()) % alignment != 0)
    memory = allocate_for(agent_, agent_.memory, size + alignment);
  if (!memory) return 0;
  const uint64_t address = align_up(address_of(memory->get()), alignment);
  blocks_.emplace(address, Block{*std::move(memory), size, owner});
  used_ += size;
  return address;
}

void Heap::deallocate(uint64_t address) {
  const std::scoped_lock lock(mutex_);
  if (const auto block = blocks_.extract(address)) used_ -= block.mapped().size;
}

void Heap::deallocate_all_of(const ModuleInfo& owner) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(blocks_, [&](const auto& entry) {
    if (entry.second.owner != &owner) return false;
    used_ -= entry.second.size;
    return true;
  });
}

}  // namespace gpubin::internal::plugin::amdgpu
