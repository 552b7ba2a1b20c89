#include "backends/amdgpu/copier.h"

#include <cstring>
#include <tuple>

namespace gpubin::internal::plugin::amdgpu {
namespace {

constexpr size_t kPieceSize = 1 << 20;

size_t piece_at(size_t offset, size_t size) { return std::min(size - offset, kPieceSize); }

}  // namespace

Result<> Copier::wait_for(const Stage& stage) const {
  TRY(stage.done.wait(agent_.host, GPUBIN_FOREVER, [&] { return agent_.faults.health(); }));
  return {};
}

// The other stage's piece must not outlast a copy that has failed, since its memory may be freed.
Failure Copier::give_up(const Error& error) const {
  for (const Stage& stage : stages_) {
    if (stage.memory) std::ignore = wait_for(stage);
  }
  return Failure(error);
}

Result<Copier::Stage*> Copier::stage_for(size_t offset) {
  Stage& stage = stages_[offset / kPieceSize % stages_.size()];
  if (!stage.memory) {
    Result<PoolMemory> memory = stage.done.open().and_then(
        [&] { return allocate_for(agent_, agent_.host.memory, kPieceSize); });
    if (!memory) return give_up(memory.error());
    stage.memory = *std::move(memory);
  }
  TRY(wait_for(stage));
  return &stage;
}

Result<> Copier::start(Stage& stage, Direction direction, uint64_t address, size_t size) const {
  std::pair<void*, hsa_agent_t> to(pointer_to(address), agent_.handle);
  std::pair<void*, hsa_agent_t> from(stage.memory.get(), agent_.host.handle);
  if (direction == Direction::FromGpu) std::swap(to, from);
  stage.done.set_pending(true);
  const Result<> started = HSA(hsa_amd_memory_async_copy, to.first, to.second, from.first,
                               from.second, size, 0, nullptr, stage.done.signal());
  if (started) return {};
  stage.done.set_pending(false);
  return give_up(started.error());
}

Result<> Copier::write(uint64_t address, const char* data, size_t size) {
  const std::scoped_lock lock(mutex_);
  for (size_t offset = 0; offset < size; offset += kPieceSize) {
    Stage& stage = *TRY(stage_for(offset));
    std::memcpy(stage.memory.get(), data + offset, piece_at(offset, size));
    TRY(start(stage, Direction::ToGpu, address + offset, piece_at(offset, size)));
  }
  TRY(stage_for(0));
  if (size > kPieceSize) TRY(stage_for(kPieceSize));
  return {};
}

Result<> Copier::read(uint64_t address, char* data, size_t size) {
  const std::scoped_lock lock(mutex_);
  const auto fetch = [&](size_t offset) -> Result<> {
    if (offset >= size) return {};
    return start(*TRY(stage_for(offset)), Direction::FromGpu, address + offset,
                 piece_at(offset, size));
  };
  TRY(fetch(0));
  for (size_t offset = 0; offset < size; offset += kPieceSize) {
    TRY(fetch(offset + kPieceSize));
    std::memcpy(data + offset, TRY(stage_for(offset))->memory.get(), piece_at(offset, size));
  }
  return {};
}

}  // namespace gpubin::internal::plugin::amdgpu
