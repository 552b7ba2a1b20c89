// The older protocol: a wave takes a packet from a free stack, and puts it on a ready stack.
#include <atomic>
#include <bit>

#include "backends/amdgpu/hostcall_buffer.h"
#include "base/bytes.h"

namespace gpubin::internal::plugin::amdgpu {
namespace {

class StackedBuffer final : public HostcallBuffer {
 public:
  StackedBuffer(const Agent& agent, hsa_signal_t doorbell) : agent_(agent), doorbell_(doorbell) {}

  Result<> open() {
    // A wave never waits for a packet, so there is one for each that the GPU can hold.
    const size_t count = std::max<size_t>(agent_.resident_waves(), 2);
    const size_t payloads_at =
        align_up(sizeof(Front) + (count * sizeof(Header)), sizeof(HostcallPayload));
    memory_ = TRY(
        allocate_for(agent_, agent_.host.memory, payloads_at + (count * sizeof(HostcallPayload))));
    headers_ = {reinterpret_cast<Header*>(memory_.get() + sizeof(Front)), count};
    payloads_ = {reinterpret_cast<HostcallPayload*>(memory_.get() + payloads_at), count};
    index_mask_ = std::bit_ceil(count) - 1;

    uint64_t top = 0;
    for (size_t index = 0; index < count; ++index) {
      headers_[index] = {top, 0, 0, 0};
      top = index == 0 ? index_mask_ + 1 : index;  // The first needs a tag, so as not to be zero.
    }
    front_ = new (memory_.get())
        Front{headers_.data(), payloads_.data(), doorbell_, top, 0, index_mask_};
    return {};
  }

  uint64_t address() const override { return address_of(front_); }
  bool always_rings() const override { return true; }

  bool serve_ready_packets(const Serve& serve) override {
    constexpr uint32_t kAwaitingHost = 1;
    uint64_t link = std::atomic_ref(front_->ready_stack).exchange(0, std::memory_order_acquire);
    size_t served = 0;
    // A kernel that has overwritten the links must not hold this thread, or lead it astray.
    for (; link != 0 && served < headers_.size(); ++served) {
      const uint64_t index = link & index_mask_;
      if (index >= headers_.size()) break;
      const Header header = headers_[index];
      payloads_[index].serve_lanes(header.active_lanes, header.service, serve);
      // The wave may reuse the packet at once.
      std::atomic_ref(headers_[index].control)
          .store(header.control & ~kAwaitingHost, std::memory_order_release);
      link = header.next;
    }
    return served > 0;
  }

 private:
  struct Header {
    uint64_t next;
    uint64_t active_lanes;
    uint32_t service;
    uint32_t control;
  };

  // A link of either stack has a packet's index under the mask, and a tag above it. Zero is the
  // end.
  struct Front {
    Header* headers;
    HostcallPayload* payloads;
    hsa_signal_t doorbell;
    uint64_t free_stack;
    uint64_t ready_stack;
    uint64_t index_mask;
  };

  const Agent& agent_;
  hsa_signal_t doorbell_;
  PoolMemory memory_;
  // The device can write to all of the buffer, so we keep our own copy of its layout.
  Front* front_ = nullptr;
  std::span<Header> headers_;
  std::span<HostcallPayload> payloads_;
  uint64_t index_mask_ = 0;
};

}  // namespace

Result<std::unique_ptr<HostcallBuffer>> make_stacked_buffer(const Gpu& gpu, hsa_signal_t doorbell) {
  return make<StackedBuffer>(gpu.agent, doorbell);
}

}  // namespace gpubin::internal::plugin::amdgpu
