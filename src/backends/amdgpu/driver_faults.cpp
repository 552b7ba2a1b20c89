#include "backends/amdgpu/driver_faults.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/kfd_nodes.h"

namespace gpubin::internal::plugin::amdgpu {
namespace {

// These are the layouts of Linux's kfd_ioctl.h, which cannot be included without libdrm's headers.
struct CreateEvent {
  uint64_t page_offset;
  uint32_t trigger_data, type, auto_reset, node, id, slot;
};

struct EventData {
  uint32_t not_present, read_only, no_execute, imprecise;
  uint64_t address;
  uint32_t gpu_id, error_type;
  uint64_t extension;
  uint32_t event_id, padding;
};

struct WaitForEvents {
  EventData* events;
  uint32_t count, wait_for_all, timeout_ms, result;
};

constexpr unsigned long kCreateEvent = _IOWR('K', 0x08, CreateEvent);
constexpr unsigned long kWaitForEvents = _IOWR('K', 0x0C, WaitForEvents);
constexpr uint32_t kMemoryEvent = 8;
constexpr uint32_t kForever = 0xFFFFFFFF;

uint32_t number_of(hsa_agent_t gpu, int attribute) {
  uint32_t value = 0;
  rocr().hsa_agent_get_info(gpu, static_cast<hsa_agent_info_t>(attribute), &value);
  return value;
}

// The driver's own number for a GPU, or 0. An older ROCr cannot be asked, and its node numbers skip
// the GPUs that a container hides, so the node is then found by its PCI address.
uint32_t driver_id_of(hsa_agent_t gpu) {
  constexpr int kDriverUid = 0xA112;
  if (const uint32_t id = number_of(gpu, kDriverUid); id != 0) return id;
  for (size_t node = 0; const KfdFile file = open_kfd_file(kKfdTopology, node, "gpu_id"); ++node) {
    uint32_t id = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the kernel writes this file
    if (std::fscanf(file.get(), "%" SCNu32, &id) != 1 || id == 0) continue;
    std::map<std::string, uint64_t> properties = read_kfd_properties(kKfdTopology, node);
    if (properties.empty()) continue;
    if (properties["location_id"] == number_of(gpu, HSA_AMD_AGENT_INFO_BDFID) &&
        properties["domain"] == number_of(gpu, HSA_AMD_AGENT_INFO_DOMAIN)) {
      return id;
    }
  }
  return 0;
}

}  // namespace

void DriverFaults::listen(hsa_agent_t gpu) {
  gpu_ = gpu;
  gpu_id_ = driver_id_of(gpu);
  driver_ = open("/dev/kfd", O_RDWR | O_CLOEXEC);
  if (driver_ < 0) return;
  CreateEvent event{};
  event.type = kMemoryEvent;
  event.auto_reset = 1;
  if (ioctl(driver_, kCreateEvent, &event) != 0) close(std::exchange(driver_, -1));
  event_id_ = event.id;
}

// The event holds only the latest fault of any GPU, so each must be read as it comes.
std::optional<hsa_amd_event_t> DriverFaults::wait() const {
  if (driver_ < 0 || gpu_id_ == 0) return std::nullopt;
  EventData data{};
  data.event_id = event_id_;
  while (data.gpu_id != gpu_id_) {
    WaitForEvents request{&data, 1, 0, kForever, 0};
    if (ioctl(driver_, kWaitForEvents, &request) != 0 && errno != EINTR && errno != EAGAIN)
      return std::nullopt;
  }

  const auto flag = [](uint32_t is_set, hsa_amd_memory_fault_reason_t reason) {
    return is_set != 0 ? static_cast<uint32_t>(reason) : 0;
  };
  hsa_amd_event_t event{};
  event.event_type = HSA_AMD_GPU_MEMORY_FAULT_EVENT;
  event.memory_fault = {gpu_, data.address,
                        flag(data.not_present, HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT) |
                            flag(data.read_only, HSA_AMD_MEMORY_FAULT_READ_ONLY) |
                            flag(data.no_execute, HSA_AMD_MEMORY_FAULT_NX) |
                            flag(data.imprecise, HSA_AMD_MEMORY_FAULT_IMPRECISE)};
  return event;
}

}  // namespace gpubin::internal::plugin::amdgpu
