#include "backends/amdgpu/stack_rings.h"

namespace gpubin::internal::plugin::amdgpu {

// The kernel whose turn it is may be waiting for this one, or may never end. So after a while this
// one takes the turn from it, and runs on another ring.
class StackRings::Turn {
 public:
  explicit Turn(StackRings& owner) : owner_(owner) {
    constexpr std::chrono::seconds kPatience(1);
    std::unique_lock lock(owner_.mutex_);
    owner_.turn_ended_.wait_for(lock, kPatience, [&] { return owner_.turn_ == nullptr; });
    owner_.turn_ = this;
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    const std::scoped_lock lock(owner_.mutex_);
    if (owner_.turn_ != this) return;
    owner_.turn_ = nullptr;
    owner_.turn_ended_.notify_one();
  }

 private:
  StackRings& owner_;
};

Result<> StackRings::run(const Packet& packet, const Completion& done, bool is_timed) {
  const Turn turn(*this);
  std::unique_ptr<Ring> ring = TRY(rings_.take());
  if (is_timed) TRY(ring->enable_timing());
  done.set_pending(true);
  ring->submit(packet);
  TRY(done.wait(agent_.host, GPUBIN_FOREVER, [&] { return ring->health(); }));
  rings_.give_back(std::move(ring));
  return {};
}

}  // namespace gpubin::internal::plugin::amdgpu
