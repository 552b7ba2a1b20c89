// Waits during which other Python threads run, and which Ctrl-C ends.
#pragma once

#include <chrono>
#include <future>

#include "conversions.h"
#include "gil.h"
#include "inputs/progress.h"

namespace gpubin::python {

using Seconds = std::optional<double>;

// Calls `wait_for` with a short time, again and again until it returns true. Throws once `timeout`
// has passed, or if a signal's handler raises an exception.
void wait_until(const std::function<bool(std::chrono::nanoseconds)>& wait_for,
                Seconds timeout = {});

void wait(const Event& event, Seconds timeout = {});
void finish(const Queue& queue, Seconds timeout = {});

// Runs one of src/commands, which takes a progress callback. Only the main thread can run a
// signal's handler, so the command runs on another, and its callback stops it.
template <class Command>
auto run_interruptibly(Command command) {
  // It is no std::exception, so that it is not taken for the failure of one file.
  struct Interrupted {};
  std::atomic<bool> interrupted = false;
  auto result = std::async(std::launch::async, command, [&](const app::Progress& /*progress*/) {
    if (interrupted) throw Interrupted();  // NOLINT(bugprone-std-exception-baseclass)
  });
  try {
    wait_until([&](auto time) { return result.wait_for(time) == std::future_status::ready; });
  } catch (...) {
    interrupted = true;
    without_gil([&] { result.wait(); });
    throw;
  }
  return result.get();
}

}  // namespace gpubin::python
