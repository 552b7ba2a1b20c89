// A double of AMD's kernel driver: /dev/kfd, the render nodes and the topology under /sys. It takes
// the place of a few functions of libc and libdrm, so it must be preloaded or linked. Over it the
// real ROCr, of any version, finds made-up GPUs and runs unchanged.
//
// The processors of ../simulator execute their kernels. Any other GPU carries out ROCr's own
// copies, and aborts the process at any other kernel that the dispatch hook does not skip.
//
//   KFD_DOUBLE_GPUS           the GPUs, as in "gfx906:sramecc+:xnack+,gfx1030"; unset, no driver
//   KFD_DOUBLE_SKIP_KERNELS   if set, a GPU that cannot execute a kernel passes over it
//   KFD_DOUBLE_LAX_ARGUMENTS  if set, a gfx1201 takes arguments from memory that is not executable
//   KFD_DOUBLE_NORETRY        if set, the driver refuses to turn xnack on
//   KFD_DOUBLE_NO_ATOMICS     if set, the PCIe links have no atomics
//   KFD_DOUBLE_WSL            if set, there is a /dev/dxg, as under WSL
//
// The xnack mode is one for the whole process, and HSA_XNACK overrides it.
#pragma once

#include <hsa/hsa.h>

#include <cstddef>
#include <cstdint>
#include <functional>

namespace kfd_double {

struct Dispatch {
  hsa_kernel_dispatch_packet_t packet;
  const char* descriptor;  // The kernel's 64 bytes, as the GPU sees them.
  char* kernargs;          // As many bytes as the descriptor says.
};

enum class Then : uint8_t { Execute, Skip };

// The hook runs on the queue's thread before each kernel that is not one of ROCr's own.
void set_dispatch_hook(std::function<Then(const Dispatch&)> hook);

// By all GPUs, since the process began.
uint64_t bytes_copied_by_dma();

// Does what the driver does when a GPU hangs: it stops the queues, and tells the process.
void reset_gpu(size_t gpu);

}  // namespace kfd_double
