#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace gpubin::internal {

// The most threads that one piece of work may use, or 0 for no limit.
inline std::atomic<size_t> job_limit = 0;

// The cores that the process may use, within that limit.
inline size_t job_count() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  const auto count = static_cast<size_t>(std::max(CPU_COUNT(&cores), 1));
  return job_limit == 0 ? count : std::min(count, job_limit.load());
}

// Calls `work` with each number below `count`, on job_count() threads. If a call
// throws, no more calls are started, and the exception is thrown again from here.
//
// LLVM's pools are not used, since they end the process if a thread cannot be started.
template <class Work>
void parallel_for(size_t count, Work work) {
  std::atomic<size_t> next = 0;
  const auto serve = [&] {
    try {
      for (size_t index = next++; index < count; index = next++) work(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  const size_t threads = std::min(count, job_count());
  std::vector<std::future<void>> workers;
  while (workers.size() + 1 < threads) {
    // If memory is too short for another thread, the others do its share.
    workers.push_back(std::async(std::launch::async | std::launch::deferred, serve));
  }
  serve();
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace gpubin::internal
