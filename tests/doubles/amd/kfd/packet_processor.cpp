#include "kfd/packet_processor.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <mutex>

namespace kfd_double {
namespace {

using Packet = hsa_kernel_dispatch_packet_t;

// The codes that the command processor and the trap handler leave in a queue's inactive signal.
// ROCr reads them in AqlQueue::DynamicScratchHandler.
constexpr int64_t kNeedsScratchFor64Lanes = 1;
constexpr int64_t kInvalidDimensions = 2;
constexpr int64_t kTooMuchLds = 4;
constexpr int64_t kInvalidPacket = 32;
constexpr int64_t kWorkgroupTooLarge = 64;
constexpr int64_t kDoneWithScratch = 512;
constexpr int64_t kNeedsScratchFor32Lanes = 1024;
constexpr int64_t kApertureViolation = 0x20000000;
constexpr int64_t kIllegalInstruction = 0x40000000;
constexpr int64_t kTrap = 0x80000000;

struct Hook {
  std::mutex mutex;
  std::function<Then(const Dispatch&)> function;
};

Hook& hook() {
  static auto* const state = new Hook;
  return *state;
}

int64_t value_of(const amd_signal_t& signal) {
  return __atomic_load_n(&signal.value, __ATOMIC_ACQUIRE);
}

// 0 if the packet is sound.
int64_t flaw_of(const Packet& packet) {
  const uint64_t items =
      uint64_t{packet.workgroup_size_x} * packet.workgroup_size_y * packet.workgroup_size_z;
  if ((packet.setup & 3) == 0 || items == 0) return kInvalidDimensions;
  if (items > 1024) return kWorkgroupTooLarge;
  return packet.group_segment_size > (64 << 10) ? kTooMuchLds : 0;
}

// AMD's own packets have their format where a dispatch has its dimensions.
constexpr uint8_t kCommandBufferFormat = 1;
constexpr uint8_t kBarrierValueFormat = 2;

// It waits until the masked value of a signal meets a condition.
struct BarrierValuePacket {
  uint64_t header;
  hsa_signal_t signal;
  int64_t value;
  int64_t mask;
  uint32_t condition;
  std::array<uint32_t, 5> reserved;
  hsa_signal_t completion_signal;

  bool is_met_by(int64_t seen) const {
    switch (condition) {
      case HSA_SIGNAL_CONDITION_EQ: return (seen & mask) == value;
      case HSA_SIGNAL_CONDITION_NE: return (seen & mask) != value;
      case HSA_SIGNAL_CONDITION_LT: return (seen & mask) < value;
      default: return (seen & mask) >= value;
    }
  }
};

}  // namespace

void set_dispatch_hook(std::function<Then(const Dispatch&)> function) {
  const std::scoped_lock lock(hook().mutex);
  hook().function = std::move(function);
}

PacketProcessor::PacketProcessor(const Gpu& gpu, const kfd_ioctl_create_queue_args& args,
                                 uint64_t& doorbell)
    : Engine(gpu, doorbell),
      ring_address_(args.ring_base_address),
      // For gfx8, ROCr maps the ring twice in a row and gives the size of both.
      slots_(args.ring_size / sizeof(Packet) / (gpu.generation() > 8 ? 1 : 2)),
      queue_address_(args.read_pointer_address - offsetof(amd_queue_t, read_dispatch_id)),
      queue_(memory().at<amd_queue_t>(queue_address_)) {}

bool PacketProcessor::has_packet() {
  if (index_ >= rung_packets_ && take_ring())
    rung_packets_ = __atomic_load_n(&queue_.write_dispatch_id, __ATOMIC_ACQUIRE);
  return index_ < rung_packets_;
}

bool PacketProcessor::process_next() {
  const uint64_t address = ring_address_ + (index_ % slots_ * sizeof(Packet));
  auto& slot = *reinterpret_cast<Packet*>(
      memory().reach(address, sizeof(Packet), simulator::Access::Execute));
  const std::atomic_ref header(slot.header);
  const auto type = [&] { return header.load(std::memory_order_acquire) & 0xFF; };
  if (!poll([&] { return has_packet() && type() != HSA_PACKET_TYPE_INVALID; })) return false;

  const Packet packet = slot;
  const bool is_profiled = (queue_.queue_properties & AMD_QUEUE_PROPERTIES_ENABLE_PROFILING) != 0;
  const uint64_t started = is_profiled ? gpu_clock() : 0;
  switch (type()) {
    case HSA_PACKET_TYPE_KERNEL_DISPATCH:
      if (!dispatch(packet, address)) return false;
      break;
    case HSA_PACKET_TYPE_BARRIER_AND:
    case HSA_PACKET_TYPE_BARRIER_OR:
      if (!await_dependencies(std::bit_cast<hsa_barrier_and_packet_t>(packet),
                              type() == HSA_PACKET_TYPE_BARRIER_AND)) {
        return false;
      }
      break;
    case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
      if (!process_vendors(packet)) return false;
      break;
    default: tell_runtime(kInvalidPacket); return false;
  }
  header.store(HSA_PACKET_TYPE_INVALID, std::memory_order_release);
  __atomic_store_n(&queue_.read_dispatch_id, ++index_, __ATOMIC_RELEASE);
  complete(packet.completion_signal, started);
  return true;
}

bool PacketProcessor::dispatch(const Packet& packet, uint64_t address) {
  if (const int64_t flaw = flaw_of(packet); flaw != 0) {
    tell_runtime(flaw);
    return false;
  }
  // ROCr keeps its own kernels in the host's memory, and loads all others into the GPU's.
  const bool is_rocrs = !memory().is_video_memory(packet.kernel_object);
  if (!is_rocrs && call_hook(packet) == Then::Skip) return true;
  if (gpu().processor)
    return execute({*gpu().processor, packet, address, queue_, queue_address_, index_});
  if (is_rocrs) {
    run_copy_kernel(memory(), packet);
  } else if (static const bool skips = std::getenv("KFD_DOUBLE_SKIP_KERNELS"); !skips) {
    simulator::not_simulated("a kernel on a " + gpu().name +
                             "; set KFD_DOUBLE_SKIP_KERNELS to pass over it");
  }
  return true;
}

// A page fault goes to the driver. The rest go to the queue's owner, as the trap handler sends
// them.
// NOLINTNEXTLINE(misc-no-recursion): it tries again once the runtime has given scratch memory
bool PacketProcessor::execute(const simulator::Dispatch& dispatch) {
  using enum simulator::Ending::Kind;
  const simulator::Ending ending = simulator::execute(dispatch, *this);
  switch (ending.kind) {
    case Completed:
      return (queue_.queue_properties & AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE) == 0 ||
             ask_runtime(kDoneWithScratch);
    case NeedsScratchFor32Lanes: return ask_runtime(kNeedsScratchFor32Lanes) && execute(dispatch);
    case NeedsScratchFor64Lanes: return ask_runtime(kNeedsScratchFor64Lanes) && execute(dispatch);
    case Preempted: break;
    case Trap: tell_runtime(kTrap); break;
    case IllegalInstruction: tell_runtime(kIllegalInstruction); break;
    case ApertureViolation: tell_runtime(kApertureViolation); break;
    case PageNotPresent:
    case PageReadOnly:
    case PageNotExecutable: throw simulator::Ending(ending);
  }
  return false;
}

bool PacketProcessor::process_vendors(const Packet& packet) {
  const auto format = static_cast<uint8_t>(packet.setup);
  // ROCr sends a buffer of commands to flush caches, of which there are none.
  if (format == kCommandBufferFormat) return true;
  if (format != kBarrierValueFormat)
    simulator::not_simulated("AMD's packet of format " + std::to_string(format));
  const auto barrier = std::bit_cast<BarrierValuePacket>(packet);
  return barrier.signal.handle == 0 || poll([&] {
           return barrier.is_met_by(value_of(memory().at<amd_signal_t>(barrier.signal.handle)));
         });
}

Then PacketProcessor::call_hook(const Packet& packet) {
  std::unique_lock lock(hook().mutex);
  const auto function = hook().function;
  lock.unlock();
  if (!function) return Then::Execute;
  const uint32_t kernarg_bytes = memory().at<uint32_t>(packet.kernel_object + 8);
  const auto kernargs = reinterpret_cast<uint64_t>(packet.kernarg_address);
  return function({packet, &memory().at<char>(packet.kernel_object, 64),
                   kernarg_bytes == 0 ? nullptr : &memory().at<char>(kernargs, kernarg_bytes)});
}

bool PacketProcessor::await_dependencies(const hsa_barrier_and_packet_t& barrier, bool needs_all) {
  const auto is_zero = [&](hsa_signal_t signal) {
    return signal.handle == 0 ? needs_all : value_of(memory().at<amd_signal_t>(signal.handle)) == 0;
  };
  return poll([&] {
    return needs_all ? std::ranges::all_of(barrier.dep_signal, is_zero)
                     : std::ranges::any_of(barrier.dep_signal, is_zero);
  });
}

void PacketProcessor::tell_runtime(int64_t code) {
  auto& signal = memory().at<amd_signal_t>(queue_.queue_inactive_signal.handle);
  __atomic_store_n(&signal.value, code, __ATOMIC_RELEASE);
  raise_event(signal.event_id);
}

// ROCr clears the signal when it has done what was asked.
bool PacketProcessor::ask_runtime(int64_t request) {
  tell_runtime(request);
  const auto& signal = memory().at<amd_signal_t>(queue_.queue_inactive_signal.handle);
  return poll([&] { return value_of(signal) == 0; });
}

void PacketProcessor::complete(hsa_signal_t handle, uint64_t started) {
  if (handle.handle == 0) return;
  auto& signal = memory().at<amd_signal_t>(handle.handle);
  if (started != 0) {
    signal.start_ts = started;
    signal.end_ts = gpu_clock();
  }
  // Read first: once the value drops, the waiter may free the signal.
  const uint32_t event = signal.event_mailbox_ptr != 0 ? signal.event_id : 0;
  __atomic_fetch_sub(&signal.value, 1, __ATOMIC_RELEASE);
  if (event != 0) raise_event(event);
}

}  // namespace kfd_double
