// One AQL queue of the command processor.
#pragma once

#include <hsa/amd_hsa_signal.h>

#include <atomic>

#include "kfd/engine.h"

namespace kfd_double {

class PacketProcessor final : public Engine, simulator::Machine {
 public:
  PacketProcessor(const Gpu& gpu, const kfd_ioctl_create_queue_args& args, uint64_t& doorbell);

  void give_wave_sync() { has_wave_sync_ = true; }

 protected:
  bool process_next() override;

 private:
  simulator::Memory& address_space() override { return memory(); }
  void interrupt() override { handle_interrupt(); }
  bool is_preempted() override { return must_leave(); }
  uint64_t clock() override { return gpu_clock(); }
  simulator::WaveSync* wave_sync() override { return has_wave_sync_ ? &wave_sync_ : nullptr; }

  // Each of these gives false if the queue is to run nothing more.
  bool dispatch(const hsa_kernel_dispatch_packet_t& packet, uint64_t address);
  bool execute(const simulator::Dispatch& dispatch);
  bool await_dependencies(const hsa_barrier_and_packet_t& barrier, bool needs_all);
  bool process_vendors(const hsa_kernel_dispatch_packet_t& packet);
  bool ask_runtime(int64_t request);

  bool has_packet();
  Then call_hook(const hsa_kernel_dispatch_packet_t& packet);
  void tell_runtime(int64_t code);
  void complete(hsa_signal_t handle, uint64_t started);

  uint64_t ring_address_;
  uint64_t slots_;
  uint64_t queue_address_;
  amd_queue_t& queue_;
  uint64_t index_ = 0;  // Of the next packet.
  uint64_t rung_packets_ = 0;
  std::atomic<bool> has_wave_sync_ = false;
  simulator::WaveSync wave_sync_;
};

// Does in C++ what one of ROCr's three copy kernels would, for a GPU that executes nothing.
void run_copy_kernel(AddressSpace& memory, const hsa_kernel_dispatch_packet_t& packet);

}  // namespace kfd_double
