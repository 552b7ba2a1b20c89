// The memory through which waves and the host pass hostcall's packets. AMD's device libraries have
// two protocols for it, in ockl/src/hostcall_impl.cl.
#pragma once

#include <array>
#include <functional>

#include "backends/amdgpu/gpu.h"

namespace gpubin::internal::plugin::amdgpu {

class HostcallBuffer : public Object {
 public:
  // It answers one lane, in place.
  using Serve = std::function<void(uint32_t service, std::span<uint64_t, 8> lane)>;

  // What a kernel gets in its hidden argument.
  virtual uint64_t address() const = 0;
  // Whether a wave rings the doorbell for every packet.
  virtual bool always_rings() const = 0;
  // False if there were none.
  virtual bool serve_ready_packets(const Serve& serve) = 0;
};

struct HostcallPayload {
  std::array<std::array<uint64_t, 8>, 64> lanes;  // Even if waves have 32.

  void serve_lanes(uint64_t active, uint32_t service, const HostcallBuffer::Serve& serve) {
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
      if (((active >> lane) & 1) != 0) serve(service, lanes[lane]);
    }
  }
};

Result<std::unique_ptr<HostcallBuffer>> make_stacked_buffer(const Gpu& gpu, hsa_signal_t doorbell);
Result<std::unique_ptr<HostcallBuffer>> make_phased_buffer(Gpu& gpu, hsa_signal_t doorbell);

}  // namespace gpubin::internal::plugin::amdgpu
