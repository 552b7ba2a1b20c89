// The newer protocol: a wave claims a packet in a bitmap, fills it, and flips the packet's device
// phase. The packet is the host's until it flips the host phase to match.
#include <atomic>

#include "backends/amdgpu/hostcall_buffer.h"

namespace gpubin::internal::plugin::amdgpu {
namespace {

class PhasedBuffer final : public HostcallBuffer {
 public:
  PhasedBuffer(Gpu& gpu, hsa_signal_t doorbell) : gpu_(gpu), doorbell_(doorbell) {}

  Result<> open() {
    // Only waves use the bitmap, with atomics whose scope is the GPU.
    const std::array<char, kPackets / 8> unclaimed{};
    claims_ = TRY(allocate_for(gpu_.agent, gpu_.agent.memory, unclaimed.size()));
    TRY(gpu_.copier.write(address_of(claims_.get()), unclaimed.data(), unclaimed.size()));
    memory_ = TRY(allocate_for(gpu_.agent, gpu_.agent.host.memory, sizeof(Shared)));
    shared_ = new (memory_.get()) Shared;
    shared_->front = {shared_->device_phases.data(),
                      shared_->host_phases.data(),
                      claims_.get(),
                      shared_->headers.data(),
                      shared_->payloads.data(),
                      doorbell_,
                      kPackets};
    return {};
  }

  uint64_t address() const override { return address_of(&shared_->front); }
  // A wave keeps quiet if any of its module has just rung, even the doorbell of another queue.
  bool always_rings() const override { return false; }

  bool serve_ready_packets(const Serve& serve) override {
    bool has_served = false;
    for (size_t i = 0; i < kPackets; ++i) {
      const uint32_t phase =
          std::atomic_ref(shared_->device_phases[i]).load(std::memory_order_acquire);
      const std::atomic_ref host_phase(shared_->host_phases[i]);
      if (phase == host_phase.load(std::memory_order_relaxed)) continue;
      const Header header = shared_->headers[i];
      shared_->payloads[i].serve_lanes(header.active_lanes, header.service, serve);
      host_phase.store(phase, std::memory_order_release);
      has_served = true;
    }
    return has_served;
  }

 private:
  // A wave that finds none free waits for one. One thread serves them all, so more would not help.
  static constexpr uint32_t kPackets = 1024;

  struct Header {
    uint64_t active_lanes;
    uint32_t service;
  };

  struct Front {
    uint32_t* device_phases;
    uint32_t* host_phases;
    void* claims;
    Header* headers;
    HostcallPayload* payloads;
    hsa_signal_t doorbell;
    uint32_t packet_count;
  };

  struct Shared {
    std::array<HostcallPayload, kPackets> payloads;
    std::array<Header, kPackets> headers;
    std::array<uint32_t, kPackets> device_phases{};
    std::array<uint32_t, kPackets> host_phases{};
    Front front;
  };

  Gpu& gpu_;
  hsa_signal_t doorbell_;
  PoolMemory claims_;
  PoolMemory memory_;
  Shared* shared_ = nullptr;
};

}  // namespace

Result<std::unique_ptr<HostcallBuffer>> make_phased_buffer(Gpu& gpu, hsa_signal_t doorbell) {
  return make<PhasedBuffer>(gpu, doorbell);
}

}  // namespace gpubin::internal::plugin::amdgpu
