#include "commands/common/progress_line.h"

#include <cstdlib>

#include "commands/common/console.h"

namespace gpubin::app {

ProgressCallback ProgressLine::callback() {
  const char* terminal = std::getenv("TERM");
  if (is_quiet() || !is_terminal(stderr) || (terminal && std::string_view(terminal) == "dumb"))
    return {};
  return std::bind_front(&ProgressLine::show, this);
}

void ProgressLine::erase() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
  shown_ = false;
}

void ProgressLine::show(const Progress& progress) {
  if (Clock::now() < next_update_) return;
  next_update_ = Clock::now() + std::chrono::milliseconds(100);
  shown_ = true;
  std::string amount =
      fmt::format("{} of {}  ", human_size(progress.done_bytes), human_size(progress.total_bytes));
  if (progress.total_inputs > 1)
    amount += fmt::format("{}/{}  ", progress.started_inputs, progress.total_inputs);
  // A line that wraps cannot be erased.
  const size_t width = line_width(stderr) - 1;
  const std::string path =
      amount.size() + 4 > width ? "" : shortened(printable(progress.path), width - amount.size());
  std::fputs(fmt::format("\r\x1b[K{}{}", amount.substr(0, width), path).c_str(), stderr);
}

}  // namespace gpubin::app
