// What the parts of the double share. Its state is never destroyed, since ROCr's threads outlive
// static destructors. A function that answers an ioctl gives 0 or an errno.
#pragma once

#include <linux/kfd_ioctl.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kfd/kfd_double.h"
#include "simulator/simulator.h"

namespace kfd_double {

inline constexpr uint64_t kPageSize = 4096;

[[noreturn]] void violation(std::string_view rule);

template <class T>
T* pointer_to(uint64_t address) {
  return reinterpret_cast<T*>(address);
}

// ---- topology.cpp -------------------------------------------------------------------------------

inline constexpr uint32_t kFirstRenderMinor = 128;
inline constexpr uint32_t kClockKilohertz = 100'000;

// How large a GPU is, and how it is joined to the host.
struct Board {
  uint32_t compute_units;
  uint32_t simds_per_unit;
  uint32_t waves_per_simd;
  uint32_t dies = 1;
  uint32_t shader_engines = 1;
  uint32_t units_per_engine = compute_units;  // With those that are switched off.
  uint64_t memory_bytes = uint64_t{4} << 30;
  bool has_large_bar = false;  // The host can then reach the GPU's memory.
};

struct Gpu {
  uint32_t index;
  std::string name;
  uint32_t version;  // 90010 for gfx90a.
  bool sramecc;
  bool xnack;
  Board board;
  const simulator::Processor* processor;  // Null if it executes no instruction.

  uint32_t id() const { return 1000 + index; }
  uint32_t generation() const { return version / 10000; }
};

const std::vector<Gpu>& gpus();
const Gpu& gpu_with_id(uint32_t id);
uint64_t gpu_clock();

// `path` is relative to the topology folder.
std::optional<std::string> topology_file(const std::string& path);

int get_apertures(kfd_ioctl_get_process_apertures_new_args& args);
int get_clock_counters(kfd_ioctl_get_clock_counters_args& args);
int set_xnack_mode(kfd_ioctl_set_xnack_mode_args& args);

// ---- memory.cpp ---------------------------------------------------------------------------------

// One file in memory stands for /dev/kfd and for every render node, so that ROCr's calls to mmap
// need no help. Each allocation is a range of it.
int device_file();
char* map_device_file(uint64_t offset, uint64_t size);

struct Allocation;

// It remembers the allocations that it has found, so it is for one thread, which keeps their bytes
// in place until it looks again.
class AddressSpace final : public simulator::Memory {
 public:
  explicit AddressSpace(const Gpu& gpu) : gpu_(gpu) {}

  char* translate(uint64_t address, size_t size, simulator::Access access) override;
  bool is_video_memory(uint64_t address);

  // For what the driver or the command processor itself must reach.
  template <class T>
  T& at(uint64_t address, size_t size = sizeof(T)) {
    char* bytes = translate(address, size, simulator::Access::Read);
    if (!bytes) violation("a queue, signal, kernel or copy is in memory that its GPU cannot reach");
    return *reinterpret_cast<T*>(bytes);
  }

 private:
  const Allocation* find(uint64_t address);

  const Gpu& gpu_;
  uint64_t version_ = 0;
  std::vector<std::shared_ptr<const Allocation>> recent_;
};

// The bytes of an allocation, by its handle.
char* contents_of(uint64_t handle);

int allocate_memory(kfd_ioctl_alloc_memory_of_gpu_args& args);
int free_memory(kfd_ioctl_free_memory_of_gpu_args& args);
int map_memory(kfd_ioctl_map_memory_to_gpu_args& args);
int unmap_memory(kfd_ioctl_unmap_memory_from_gpu_args& args);

// ---- events.cpp ---------------------------------------------------------------------------------

void raise_event(uint32_t id);
// Raises each event whose mailbox the GPU has written to.
void handle_interrupt();
// `data` says what happened, and goes to every event of that type.
void raise_exception(uint32_t type, const kfd_event_data& data);

int create_event(kfd_ioctl_create_event_args& args);
int destroy_event(kfd_ioctl_destroy_event_args& args);
int set_event(kfd_ioctl_set_event_args& args);
int reset_event(kfd_ioctl_reset_event_args& args);
int wait_for_events(kfd_ioctl_wait_events_args& args);

// ---- queues.cpp ---------------------------------------------------------------------------------

int create_queue(kfd_ioctl_create_queue_args& args);
int destroy_queue(kfd_ioctl_destroy_queue_args& args);
int give_wave_sync(kfd_ioctl_alloc_queue_gws_args& args);

// After a page fault or a hang, the driver takes all of the process's queues off that GPU for good.
void evict_queues(const Gpu& gpu);
bool is_evicted(const Gpu& gpu);

}  // namespace kfd_double
