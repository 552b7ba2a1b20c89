#include "backends/amdgpu/hostcall.h"

#include <atomic>
#include <bit>

#include "support/bytes.h"

namespace gpubin::internal::plugin::amdgpu {
namespace {

constexpr size_t kLanes = 64;  // Even if waves have 32.
constexpr uint32_t kAwaitingHost = 1;

constexpr uint32_t kPrintService = 2;
constexpr uint32_t kMemoryService = 3;

}  // namespace

// A link of either stack has a packet's index under the mask, and a tag above it. Zero is the end.
struct HostcallServer::Buffer {
  Header* headers;
  Payload* payloads;
  hsa_signal_t doorbell;
  uint64_t free_stack;
  uint64_t ready_stack;
  uint64_t index_mask;
};

struct HostcallServer::Header {
  uint64_t next;
  uint64_t active_lanes;
  uint32_t service;
  uint32_t control;
};

struct HostcallServer::Payload {
  std::array<std::array<uint64_t, 8>, kLanes> lanes;
};

HostcallServer::~HostcallServer() {
  // Waves only ever add to the doorbell, so the thread has not seen this value.
  if (thread_.request_stop()) rocr().hsa_signal_store_screlease(doorbell_.signal(), -1);
}

Result<> HostcallServer::open() {
  // A wave never waits for a packet, so there is one for each that the GPU can hold.
  const size_t count = std::max<size_t>(gpu_.agent.resident_waves(), 2);
  const size_t payloads_at = align_up(sizeof(Buffer) + (count * sizeof(Header)), sizeof(Payload));
  TRY(doorbell_.open());
  memory_ = TRY(
      allocate_for(gpu_.agent, gpu_.agent.host.memory, payloads_at + (count * sizeof(Payload))));
  headers_ = {reinterpret_cast<Header*>(memory_.get() + sizeof(Buffer)), count};
  payloads_ = {reinterpret_cast<Payload*>(memory_.get() + payloads_at), count};
  index_mask_ = std::bit_ceil(count) - 1;

  uint64_t top = 0;
  for (size_t index = 0; index < count; ++index) {
    headers_[index] = {top, 0, 0, 0};
    top = index == 0 ? index_mask_ + 1 : index;  // The first needs a tag, so as not to be zero.
  }
  buffer_ = new (memory_.get())
      Buffer{headers_.data(), payloads_.data(), doorbell_.signal(), top, 0, index_mask_};
  thread_ = std::jthread([this](const std::stop_token& stop) { serve_until_stopped(stop); });
  return {};
}

void HostcallServer::serve_until_stopped(const std::stop_token& stop) {
  // The timeout matters only if an interrupt is lost.
  const uint64_t timeout = gpu_.agent.host.ticks_per_second / 4;
  for (hsa_signal_value_t seen = 0; !stop.stop_requested();) {
    seen = rocr().hsa_signal_wait_scacquire(doorbell_.signal(), HSA_SIGNAL_CONDITION_NE, seen,
                                            timeout, HSA_WAIT_STATE_BLOCKED);
    serve_ready_packets();
  }
}

void HostcallServer::serve_ready_packets() {
  uint64_t link = std::atomic_ref(buffer_->ready_stack).exchange(0, std::memory_order_acquire);
  // A kernel that has overwritten the links must not hold this thread, or lead it astray.
  for (size_t served = 0; link != 0 && served < headers_.size(); ++served) {
    const uint64_t index = link & index_mask_;
    if (index >= headers_.size()) return;
    const Header header = headers_[index];
    for (size_t lane = 0; lane < kLanes; ++lane) {
      if (((header.active_lanes >> lane) & 1) != 0)
        serve(header.service, payloads_[index].lanes[lane]);
    }
    // The wave may reuse the packet at once.
    std::atomic_ref(headers_[index].control)
        .store(header.control & ~kAwaitingHost, std::memory_order_release);
    link = header.next;
  }
}

void HostcallServer::serve(uint32_t service, std::span<uint64_t, 8> lane) noexcept {
  try {
    if (service == kPrintService) {
      messages_.receive(lane, gpu_.print);
    } else if (service == kMemoryService && lane[0] != 0) {
      gpu_.heap.deallocate(lane[0]);
    } else if (service == kMemoryService) {
      lane[0] = gpu_.heap.allocate(lane[1], callers_.heap_owner());
    } else {
      // One of these would have us call a function at an address that the kernel gives.
      lane[0] = lane[1] = 0;
      if (std::exchange(has_refused_, true)) return;
      gpu_.print(fmt::format("a kernel asked for hostcall service {}, which gpubin does not give\n",
                             service),
                 true);
    }
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the wave must still go on
  }
}

}  // namespace gpubin::internal::plugin::amdgpu
