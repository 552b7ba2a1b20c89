// The GPU's side of one queue: a thread that polls a doorbell and carries out each packet.
#pragma once

#include <chrono>
#include <thread>

#include "kfd/driver.h"

namespace kfd_double {

// What a doorbell holds until it is rung.
inline constexpr uint64_t kSilent = ~uint64_t{0};

class Engine {
 public:
  Engine(const Gpu& gpu, uint64_t& doorbell) : gpu_(gpu), memory_(gpu), doorbell_(doorbell) {}
  virtual ~Engine() = default;

  void start();
  // It returns once the thread has ended, and must come before the engine is destroyed.
  void stop() { thread_ = {}; }

 protected:
  // Waits for the next packet and carries it out. False if the queue is to run nothing more. It may
  // throw a fault, as a simulator::Ending.
  virtual bool process_next() = 0;

  // Whether the driver wants the queue off the GPU.
  bool must_leave() const { return stop_.stop_requested() || is_evicted(gpu_); }

  // False if the queue must leave before the condition holds.
  template <class Condition>
  bool poll(Condition condition) const {
    using namespace std::chrono_literals;
    // ROCr waits on a queue in every load. Were it asleep by the next, a benchmark would time that.
    const auto start = std::chrono::steady_clock::now();
    for (unsigned tries = 0; !must_leave(); ++tries) {
      if (condition()) return true;
      // A yield takes as long as a whole launch, so a benchmark would count little else.
      if (tries < 100) continue;
      const auto idle = std::chrono::steady_clock::now() - start;
      if (idle < 1ms) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(idle < 100ms ? 100us : 1ms);
      }
    }
    return false;
  }

  // Whether the doorbell has been rung since the last call. Threads may ring out of order, so the
  // value that they store says nothing, and the engine must read the queue's write index.
  bool take_ring();

  const Gpu& gpu() const { return gpu_; }
  AddressSpace& memory() { return memory_; }

 private:
  void report_fault(const simulator::Ending& fault) const;

  const Gpu& gpu_;
  AddressSpace memory_;
  uint64_t& doorbell_;
  std::stop_token stop_;
  std::jthread thread_;
};

}  // namespace kfd_double
