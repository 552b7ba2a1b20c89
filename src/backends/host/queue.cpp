#include <ffi.h>

#include <array>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <optional>
#include <thread>

#include "backends/common/deadline.h"
#include "backends/host/host.h"

namespace gpubin::internal::plugin::host {
namespace {

// A function and its arguments, ready for libffi.
class Call {
 public:
  Result<> prepare(const gpubin_backend_launch& launch) {
    function_ = reinterpret_cast<void (*)()>(launch.kernel);
    words_.assign(launch.value_count, 0);
    pointers_.clear();
    for (size_t i = 0; i < words_.size(); ++i) {
      std::memcpy(&words_[i], launch.values[i], launch.sizes[i]);
      pointers_.push_back(&words_[i]);
    }
    takes_array_ = (launch.flags & GPUBIN_BACKEND_LAUNCH_ARGUMENT_ARRAY) != 0;
    if (takes_array_) return {};
    types_.assign(launch.value_count, &ffi_type_pointer);
    if (ffi_prep_cif(&signature_, FFI_DEFAULT_ABI, static_cast<unsigned>(types_.size()),
                     &ffi_type_void, types_.data()) != FFI_OK) {
      return fail(GPUBIN_ERROR_RUNTIME, "libffi cannot make this call");
    }
    return {};
  }

  void run() {
    if (takes_array_) {
      reinterpret_cast<void (*)(void**)>(function_)(pointers_.data());
    } else {
      ffi_call(&signature_, function_, nullptr, pointers_.data());
    }
  }

 private:
  void (*function_)() = nullptr;
  bool takes_array_ = false;
  ffi_cif signature_;  // Set by prepare().
  std::vector<uintptr_t> words_;
  std::vector<ffi_type*> types_;
  std::vector<void*> pointers_;
};

// What an event last gave its queue: a call or a copy.
struct Task {
  Call call;
  std::optional<gpubin_backend_copy> copy;
  bool is_timed = false;
  std::chrono::nanoseconds time{};

  void run() {
    if (copy) {
      if (copy->from) std::memcpy(pointer_to(copy->address), copy->from, copy->size);
      if (copy->to) std::memcpy(copy->to, pointer_to(copy->address), copy->size);
    } else if (is_timed) {
      const Clock::time_point start = Clock::now();
      call.run();
      time = Clock::now() - start;
    } else {
      call.run();
    }
  }
};

class HostQueue final : public Queue {
 public:
  ~HostQueue() override {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    changed_.notify_all();
    worker_.join();
  }

  Result<std::unique_ptr<Event>> create_event() override;

  // Gives the task's number, from 1.
  uint64_t submit(Task& task) {
    const std::scoped_lock lock(mutex_);
    tasks_[submitted_ % tasks_.size()] = &task;
    changed_.notify_all();
    return ++submitted_;
  }

  bool wait(uint64_t number, uint64_t timeout_ns) {
    std::unique_lock lock(mutex_);
    return changed_.wait_until(lock, deadline_after(timeout_ns),
                               [&] { return finished_ >= number; });
  }

 private:
  void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [&] { return stopping_ || finished_ < submitted_; });
      if (stopping_) return;
      Task* task = tasks_[finished_ % tasks_.size()];
      lock.unlock();
      task->run();
      lock.lock();
      ++finished_;
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::array<Task*, GPUBIN_BACKEND_QUEUE_DEPTH> tasks_{};
  uint64_t submitted_ = 0;
  uint64_t finished_ = 0;
  bool stopping_ = false;
  std::thread worker_{[this] { serve(); }};  // Last, as it uses all the above.
};

class HostEvent final : public Event {
 public:
  explicit HostEvent(HostQueue& queue) : queue_(queue) {}

  Result<> launch(const gpubin_backend_launch& launch) override {
    TRY(task_.call.prepare(launch));
    task_.copy.reset();
    task_.is_timed = (launch.flags & GPUBIN_BACKEND_LAUNCH_TIMED) != 0;
    number_ = queue_.submit(task_);
    return {};
  }

  Result<> copy(const gpubin_backend_copy& copy) override {
    task_.copy = copy;
    number_ = queue_.submit(task_);
    return {};
  }

  Result<bool> wait(uint64_t timeout_ns) override { return queue_.wait(number_, timeout_ns); }
  Result<uint64_t> time_ns() override { return static_cast<uint64_t>(task_.time.count()); }

 private:
  HostQueue& queue_;
  Task task_;
  uint64_t number_ = 0;
};

Result<std::unique_ptr<Event>> HostQueue::create_event() {
  return std::make_unique<HostEvent>(*this);
}

}  // namespace

std::unique_ptr<Queue> create_queue() { return std::make_unique<HostQueue>(); }

}  // namespace gpubin::internal::plugin::host
