// Hostcall is how a running kernel asks the host to print or to allocate. A wave fills a packet in
// a shared buffer, rings a signal, and spins until a thread of ours has answered. The kernel's side
// is ockl/src/hostcall_impl.cl of AMD's device libraries.
#pragma once

#include <thread>

#include "backends/amdgpu/callers.h"
#include "backends/amdgpu/gpu.h"

namespace gpubin::internal::plugin::amdgpu {

// It serves the kernels of one queue.
class HostcallServer final : public Object {
 public:
  HostcallServer(Gpu& gpu, const Callers& callers) : gpu_(gpu), callers_(callers) {}
  ~HostcallServer() override;

  Result<> open();

  // What a kernel gets in hidden_hostcall_buffer.
  uint64_t address() const { return address_of(memory_.get()); }

 private:
  struct Buffer;
  struct Header;
  struct Payload;

  void serve_until_stopped(const std::stop_token& stop);
  void serve_ready_packets();
  void serve(uint32_t service, std::span<uint64_t, 8> lane) noexcept;

  Gpu& gpu_;
  const Callers& callers_;
  Completion doorbell_;
  PoolMemory memory_;
  // The device can write to all of the buffer, so we keep our own copy of its layout.
  Buffer* buffer_ = nullptr;
  std::span<Header> headers_;
  std::span<Payload> payloads_;
  uint64_t index_mask_ = 0;
  PrintMessages messages_;
  bool has_refused_ = false;
  std::jthread thread_;
};

}  // namespace gpubin::internal::plugin::amdgpu
