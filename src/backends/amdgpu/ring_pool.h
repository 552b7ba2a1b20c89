// The rings of one GPU that no queue is using. They are kept because destroying one may cost a wait
// and a thread, as ~Ring() explains.
#pragma once

#include <mutex>
#include <vector>

#include "backends/amdgpu/ring.h"

namespace gpubin::internal::plugin::amdgpu {

class RingPool {
 public:
  explicit RingPool(const Agent& agent) : agent_(agent) {}

  Result<std::unique_ptr<Ring>> take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) {
      // So that giving a ring back cannot fail.
      idle_.reserve(++rings_made_);
      return make<Ring>(agent_);
    }
    std::unique_ptr<Ring> ring = std::move(idle_.back());
    idle_.pop_back();
    return ring;
  }

  // All of its packets must have ended.
  void give_back(std::unique_ptr<Ring> ring) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(ring));
  }

 private:
  const Agent& agent_;
  std::mutex mutex_;
  size_t rings_made_ = 0;
  std::vector<std::unique_ptr<Ring>> idle_;
};

}  // namespace gpubin::internal::plugin::amdgpu
