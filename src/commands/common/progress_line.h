// A line on standard error that shows how far long work has come. It appears only on a terminal,
// and only after a moment, and it is erased at the end.
#pragma once

#include <chrono>

#include "inputs/progress.h"

namespace gpubin::app {

class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { erase(); }

  // It is empty if no progress is to be shown.
  ProgressCallback callback();
  // Call this before printing anything else.
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  void show(const Progress& progress);

  Clock::time_point next_update_ = Clock::now() + std::chrono::milliseconds(300);
  bool shown_ = false;
};

// Returns what `work` gives for the request, and shows its progress meanwhile.
template <class Request, class Report>
Report with_progress(Report (*work)(const Request&, const ProgressCallback&),
                     const Request& request) {
  ProgressLine line;
  return work(request, line.callback());
}

}  // namespace gpubin::app
