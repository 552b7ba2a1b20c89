// Says how far the reading of some inputs has come.
#pragma once

#include <functional>
#include <mutex>
#include <span>

#include "inputs/inputs.h"

namespace gpubin::app {

struct Progress {
  std::string_view path;  // The file, or the member of a package, that is being read.
  size_t started_inputs = 0;
  size_t total_inputs = 0;
  // These count bytes as they are on disk. A pipe adds to the total as its bytes arrive.
  uint64_t done_bytes = 0;
  uint64_t total_bytes = 0;
};

// It may be called very often. It is called from several threads, but by only one at a time.
using ProgressCallback = std::function<void(const Progress& progress)>;

// Adds up the progress of inputs that are read at the same time.
class ProgressMeter {
 public:
  ProgressMeter(std::span<const Input> inputs, ProgressCallback on_progress)
      : on_progress_(std::move(on_progress)), progress_{.path = "", .total_inputs = inputs.size()} {
    for (const Input& input : inputs) progress_.total_bytes += input.size;
  }

  void start_input(std::string_view path) { add(path, progress_.started_inputs, 1); }
  void add_done_bytes(std::string_view path, uint64_t bytes) {
    add(path, progress_.done_bytes, bytes);
  }
  void add_total_bytes(std::string_view path, uint64_t bytes) {
    add(path, progress_.total_bytes, bytes);
  }

  // Lets the callback stop long work on bytes that have been counted already.
  void keep_alive(std::string_view path) { add_done_bytes(path, 0); }

 private:
  void add(std::string_view path, uint64_t& counter, uint64_t amount) {
    if (!on_progress_) return;
    const std::scoped_lock lock(mutex_);
    counter += amount;
    progress_.path = path;
    on_progress_(progress_);
  }

  ProgressCallback on_progress_;
  std::mutex mutex_;
  Progress progress_;
};

}  // namespace gpubin::app
