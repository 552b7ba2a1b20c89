#include "backends/amdgpu/host_steps.h"

namespace gpubin::internal::plugin::amdgpu {

void HostSteps::push(Step step) {
  const std::scoped_lock lock(mutex_);
  if (!thread_.joinable())
    thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
  steps_.push_back(std::move(step));
  changed_.notify_all();
}

void HostSteps::drain() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return steps_.empty(); });
}

Result<> HostSteps::run(const Step& step) const {
  try {
    const Result<> done = health().and_then([&]() -> Result<> {
      TRY(step.ready->wait(host_, GPUBIN_FOREVER, [&] { return health(); }));
      return step.work ? step.work() : Result<>();
    });
    const Result<> finished = step.finish ? step.finish() : Result<>();
    return done ? finished : done;
  } catch (const std::bad_alloc&) {
    return Failure(Error{GPUBIN_ERROR_OUT_OF_MEMORY, "out of memory"});
  }
}

void HostSteps::serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !steps_.empty(); })) {
    const Step& step = steps_.front();
    lock.unlock();
    if (Result<> done = run(step)) {
      rocr().hsa_signal_store_screlease(step.resume->signal(), 0);
    } else if (!has_failed_) {
      failure_ = std::move(done);
      has_failed_ = true;
    }
    lock.lock();
    steps_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace gpubin::internal::plugin::amdgpu
