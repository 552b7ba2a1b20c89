// A GPU's memory faults and resets. ROCr tells these to the whole process and not to a queue, and
// aborts unless a handler claims them. The driver has by then stopped every queue that the process
// has on that GPU, so no signal will come, and a wait must watch for the fault itself.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <vector>

#include "backends/amdgpu/driver_faults.h"

namespace gpubin::internal::plugin::amdgpu {

// A GPU or queue that has failed signals nothing, so a wait looks for a failure this often.
inline constexpr std::chrono::nanoseconds kWaitSlice = std::chrono::milliseconds(20);

// Something of ours that may be running on the GPU.
class Work {
 public:
  virtual bool is_in_flight() const = 0;

 protected:
  ~Work() = default;
};

class FaultMonitor {
 public:
  // It must then last as long as the process, since ROCr cannot be made to forget a handler.
  Result<> listen(hsa_agent_t gpu);

  bool is_lost() const { return is_lost_; }
  // Fails, with the cause, once the GPU is lost.
  Result<> health() const { return is_lost_ ? describe_fault() : Result<>(); }

  // A fault is claimed only while work of ours is in flight. Any other belongs to the application,
  // whose runtime must handle it as it would without us.
  void add(const Work& work);
  void remove(const Work& work);

  // Some of ROCr's calls wait for the GPU, and never return if it faults meanwhile. This makes such
  // a call so that a fault still ends it: `abandon` is then called, and the result is the fault.
  Result<> call_unless_lost(std::function<Result<>()> call, const std::function<void()>& abandon);
  // For work that already counts as in flight, just before it goes to the GPU.
  void wait_until_safe_to_start() const;

 private:
  static hsa_status_t on_event(const hsa_amd_event_t* event, void* self) noexcept;
  void listen_in_rocrs_place() noexcept;
  void record(const hsa_amd_event_t& fault);
  Result<> describe_fault() const;
  bool has_work_in_flight() const;

  hsa_agent_t gpu_{};
  hsa_amd_event_t fault_{};  // Written once, before `is_lost_` is set.
  std::atomic<bool> is_lost_ = false;
  DriverFaults later_faults_;
  std::atomic<int> unguarded_calls_ = 0;
  mutable std::mutex mutex_;
  bool has_claimed_ = false;
  std::vector<const Work*> work_;
};

}  // namespace gpubin::internal::plugin::amdgpu
