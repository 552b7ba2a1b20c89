#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace gpubin::internal {

// Calls `work` with each number below `count`, on every core that the process may use. If a call
// throws, no more calls are started, and the exception is thrown again from here.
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
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  std::vector<std::future<void>> workers;
  while (workers.size() + 1 < std::min(count, static_cast<size_t>(CPU_COUNT(&cores)))) {
    // If memory is too short for another thread, the others do its share.
    workers.push_back(std::async(std::launch::async | std::launch::deferred, serve));
  }
  serve();
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace gpubin::internal
