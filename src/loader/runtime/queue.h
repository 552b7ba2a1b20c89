// Launches in flight, among which we count queued copies. Each has a slot in a ring, which holds
// its event and keeps its kernel and buffers alive. Slots are reused, so a launch allocates nothing
// once the ring is warm.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "loader/runtime/buffer.h"
#include "loader/runtime/fork.h"
#include "loader/runtime/kernel.h"

namespace gpubin::internal {

// The cause of a failure, after the names of the kernels that may be to blame.
std::string blame(std::vector<std::string> kernels, const std::string& cause);

class Queue {
 public:
  // Use QueueSet::create().
  Queue(Device& device, Generation generation);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  // It must not be busy.
  ~Queue();

  // Over the caller's stream, if there is one.
  Result<> open(std::optional<void*> stream);

  Result<gpubin_event> launch(const std::shared_ptr<const Kernel>& kernel,
                              const gpubin_launch_config& config,
                              std::span<const Argument> arguments);
  Result<gpubin_event> copy(const Buffer& buffer, size_t offset, gpubin_backend_copy copy);
  Result<> wait(gpubin_event event, uint64_t timeout_ns);
  Result<uint64_t> time_of(gpubin_event event);
  Result<> finish(uint64_t timeout_ns);

  // Whether it was made before a fork, and this is the child. It must then be left untouched.
  bool is_inherited() const { return fork_count() != made_after_forks_; }
  // False once a reset of the device has destroyed it.
  bool exists() const { return device_.still_has(generation_); }
  // A queue that has failed runs nothing more, so it is not busy.
  bool is_busy();
  // Whether it has told a caller that a kernel failed. It then takes no more launches.
  bool has_failed() const { return failed_; }
  // Lets go of what the launches that have ended used.
  void retire();
  // After a failure, the names of its kernels that may have been running.
  std::vector<std::string> unfinished_kernels();

 private:
  struct Slot {
    gpubin_backend_event* event = nullptr;
    std::shared_ptr<const Kernel> kernel;  // Null for a copy.
    std::vector<std::shared_ptr<const Buffer>> buffers;
    bool may_write = false;  // To its buffers.
    bool is_timed = false;
    unsigned waiters = 0;  // Threads that wait on the event, which is not reused under them.
  };

  struct Time {
    uint64_t number;
    Result<uint64_t> nanoseconds;
  };

  // Launches are numbered from 1.
  Slot& slot_of(uint64_t number) { return slots_[(number - in_first_slot_) % slots_.size()]; }
  Result<> check_process() const;
  // `kernel` is null for a copy.
  Result<> check_handles(const Kernel* kernel, std::span<const Argument> arguments);
  Result<gpubin_event> launch_as_given(const std::shared_ptr<const Kernel>& kernel,
                                       const gpubin_launch_config& config,
                                       std::span<const Argument> arguments, uint64_t more_flags);
  // Waits for a free slot, which `start` fills and gives to the backend. `kernel` is for messages.
  template <class Start>
  Result<gpubin_event> enqueue(const Kernel* kernel, Start start);
  template <class Start>
  Result<gpubin_event> submit(Slot& slot, Start start);
  Result<Slot*> free_slot(std::unique_lock<std::mutex>& lock);
  // If the time runs out, the error has no message.
  Result<> wait_for_launch(uint64_t number, uint64_t timeout_ns);
  // The same for a caller, who is told which kernel failed.
  Result<> wait_and_report(uint64_t number, uint64_t timeout_ns);
  void keep_time(uint64_t number);
  void release(Slot& slot);
  uint64_t launched() const { return launched_.load(std::memory_order_acquire); }

  Device& device_;
  const Generation generation_;
  const uint64_t made_after_forks_ = fork_count();
  // An event is a launch's number plus this, which tells it from another queue's.
  const uint64_t tag_;
  std::atomic<bool> failed_ = false;
  gpubin_backend_queue* handle_ = nullptr;

  std::mutex mutex_;  // Guards all below. It is never held while waiting for the device.
  std::condition_variable waiter_left_;
  std::string failure_;
  std::array<Slot, GPUBIN_BACKEND_QUEUE_DEPTH> slots_;
  std::atomic<uint64_t> launched_ = 0;  // It may be read without the mutex.
  uint64_t finished_ = 0;
  uint64_t in_first_slot_ = 1;  // The number of a launch that went there.
  std::vector<const void*> values_;
  std::vector<size_t> sizes_;
  std::list<Time> times_;  // Of the latest timed launches that have ended, oldest first.
};

}  // namespace gpubin::internal
