// Work that the host does in a queue's order: a copy, a launch on another ring, or printing what a
// kernel has buffered. A packet says when its turn has come, and a barrier holds the queue
// meanwhile.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>

#include "backends/amdgpu/completion.h"
#include "backends/amdgpu/ring.h"

namespace gpubin::internal::plugin::amdgpu {

class HostSteps {
 public:
  struct Step {
    const Completion* ready;   // The GPU clears it.
    const Completion* resume;  // We clear it, if the step succeeds.
    std::function<Result<>()> work{};
    // It follows the work, and runs even if the queue has failed.
    std::function<Result<>()> finish{};
  };

  HostSteps(const Host& host, const Ring& ring) : host_(host), ring_(ring) {}

  // The first call starts the thread.
  void push(Step step);

  // The ring's health, or the failure of a step, after which the queue runs nothing more.
  Result<> health() const { return has_failed_ ? failure_ : ring_.health(); }
  bool has_failed() const { return has_failed_; }

  // Returns once no step is left. Call it only if the queue has ended or failed.
  void drain();

 private:
  void serve(const std::stop_token& stop);
  Result<> run(const Step& step) const;

  const Host& host_;
  const Ring& ring_;
  Result<> failure_;  // Written once, before `has_failed_` is set.
  std::atomic<bool> has_failed_ = false;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Step> steps_;  // The first may be running.
  std::jthread thread_;
};

}  // namespace gpubin::internal::plugin::amdgpu
