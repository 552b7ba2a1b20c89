#include "kfd/engine.h"

#include <atomic>

namespace kfd_double {

void Engine::start() {
  doorbell_ = kSilent;
  thread_ = std::jthread([this](const std::stop_token& stop) {
    stop_ = stop;
    try {
      while (process_next()) {
      }
    } catch (const simulator::Ending& fault) {
      report_fault(fault);
    }
  });
}

bool Engine::take_ring() {
  const std::atomic_ref doorbell(doorbell_);
  return doorbell.load(std::memory_order_relaxed) != kSilent &&
         doorbell.exchange(kSilent) != kSilent;
}

// A page fault goes to the driver, which takes all of the process's queues off the GPU.
void Engine::report_fault(const simulator::Ending& fault) const {
  using enum simulator::Ending::Kind;
  kfd_event_data data{};
  kfd_hsa_memory_exception_data& exception = data.memory_exception_data;
  exception.failure.ReadOnly = fault.kind == PageReadOnly ? 1 : 0;
  exception.failure.NoExecute = fault.kind == PageNotExecutable ? 1 : 0;
  exception.failure.NotPresent =
      fault.kind != PageReadOnly && fault.kind != PageNotExecutable ? 1 : 0;
  exception.va = fault.address / kPageSize * kPageSize;  // The hardware records only the page.
  exception.gpu_id = gpu_.id();
  evict_queues(gpu_);
  raise_exception(KFD_IOC_EVENT_MEMORY, data);
}

}  // namespace kfd_double
