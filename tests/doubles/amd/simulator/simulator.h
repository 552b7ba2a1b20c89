// A simulated AMD GPU, which executes a kernel as the hardware does: from the dispatch packet and
// the kernel descriptor alone. LLVM's disassembler decodes each instruction. Its meaning comes from
// AMD's manual of each instruction set, and a wave's first state from LLVM's AMDGPU guide.
//
// Workgroups run one after another, except on a queue for cooperative launches, where they run
// together. Their waves take turns. There are no caches and no wait counters: each instruction is
// complete before the next begins. An instruction that the tables lack aborts the process with its
// name.
#pragma once

#include <hsa/amd_hsa_queue.h>
#include <hsa/hsa.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "simulator/processors.h"

namespace simulator {

// A flat address in one of these two windows means the workgroup's LDS or the lane's scratch.
inline constexpr uint64_t kSharedAperture = uint64_t{1} << 48;
inline constexpr uint64_t kPrivateAperture = uint64_t{2} << 48;
inline constexpr uint64_t kApertureSize = uint64_t{1} << 32;

// Registers and memory start with this, so that a kernel that reads what nobody set goes wrong.
inline constexpr uint32_t kJunk = 0xBAD0BAD1;

enum class Access : uint8_t { Read, Write, Execute };

// The barrier of the global wave sync. It opens each time that `expected` waves have come to it.
struct WaveSync {
  uint64_t expected = 0;  // 0 until a kernel sets it.
};

// Memory as one GPU sees it.
class Memory {
 public:
  virtual ~Memory() = default;

  // Where the host holds these bytes, or null if the GPU may not access them in that way.
  virtual char* translate(uint64_t address, size_t size, Access access) = 0;
  // The same, but it throws the fault, as an Ending.
  char* reach(uint64_t address, size_t size, Access access);
};

// What surrounds the compute units.
class Machine {
 public:
  virtual ~Machine() = default;

  virtual Memory& address_space() = 0;
  // A wave has sent an interrupt to the host.
  virtual void interrupt() = 0;
  // Whether the driver wants the queue off the GPU.
  virtual bool is_preempted() = 0;
  // The GPU's clock of constant rate.
  virtual uint64_t clock() = 0;
  // Null unless the driver has given it to this queue.
  virtual WaveSync* wave_sync() = 0;
};

struct Dispatch {
  const Processor& processor;
  const hsa_kernel_dispatch_packet_t& packet;
  uint64_t packet_address;
  const amd_queue_t& queue;
  uint64_t queue_address;
  uint64_t id;
};

struct Ending {
  enum class Kind : uint8_t {
    Completed,
    Preempted,
    NeedsScratchFor32Lanes,  // With these two, nothing has run.
    NeedsScratchFor64Lanes,
    PageNotPresent,
    PageReadOnly,
    PageNotExecutable,
    ApertureViolation,  // The address is beyond the 48 bits that page tables cover.
    Trap,
    IllegalInstruction,
  };

  Kind kind;
  uint64_t address = 0;  // Of a page fault.
};

Ending execute(const Dispatch& dispatch, Machine& machine);

// Aborts the process, and says what the simulator lacks.
[[noreturn]] void not_simulated(const std::string& what);

}  // namespace simulator
