#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>

#include "base/parallel.h"

namespace gpubin::internal {

// Calls `make` with each index of `weights`, on every core, and gives the results to `use` in order
// and one at a time. The items that have been started and not yet used weigh at most `budget`
// together, except that a heavier item runs alone. Exceptions are treated as in parallel_for().
template <class Make, class Use>
void parallel_in_order(std::span<const uint64_t> weights, uint64_t budget, Make make, Use use) {
  std::mutex mutex;
  std::condition_variable changed;
  std::map<size_t, std::invoke_result_t<Make, size_t>> waiting;
  size_t started = 0;
  size_t used = 0;
  uint64_t room = budget;
  bool failed = false;
  const auto weight_of = [&](size_t index) { return std::min(weights[index], budget); };

  const auto serve = [&](size_t index) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return failed || (started == index && weight_of(index) <= room); });
    if (failed) return;
    room -= weight_of(started++);
    changed.notify_all();
    lock.unlock();
    auto made = make(index);
    lock.lock();
    waiting.emplace(index, std::move(made));
    // While one thread uses a result, no other finds the next, since `used` has not yet moved.
    while (auto next = waiting.extract(used)) {
      lock.unlock();
      use(std::move(next.mapped()));
      lock.lock();
      room += weight_of(used++);
      changed.notify_all();
    }
  };
  parallel_for(weights.size(), [&](size_t index) {
    try {
      serve(index);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      failed = true;
      changed.notify_all();
      throw;
    }
  });
}

}  // namespace gpubin::internal
