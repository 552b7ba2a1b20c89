#include "waiting.h"

namespace gpubin::python {

void wait_until(const std::function<bool(std::chrono::nanoseconds)>& wait_for, Seconds timeout) {
  using Duration = std::chrono::duration<double>;
  constexpr Duration kBetweenSignalChecks(0.05);
  if (timeout && !(*timeout >= 0)) throw invalid_argument("the timeout {} is not a time", *timeout);
  const auto start = std::chrono::steady_clock::now();
  const Duration allowed = timeout ? Duration(*timeout) : Duration::max();
  for (Duration left = allowed;;) {
    const auto time =
        std::chrono::ceil<std::chrono::nanoseconds>(std::min(left, kBetweenSignalChecks));
    if (without_gil([&] { return wait_for(time); })) return;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    left = allowed - (std::chrono::steady_clock::now() - start);
    if (left.count() <= 0) {
      throw Error(GPUBIN_ERROR_TIMEOUT,
                  fmt::format("the launch has not finished after {} s", allowed.count()));
    }
  }
}

namespace {

// A wait with no limit comes last, since only that frees the memory that was released while in use.
template <class WaitFor, class Wait>
void wait_in_steps(WaitFor wait_for, Wait wait_for_good, Seconds timeout) {
  const auto step = [&](std::chrono::nanoseconds time) {
    const bool ended = wait_for(time);
    if (ended && !timeout) wait_for_good();
    return ended;
  };
  wait_until(std::cref(step), timeout);
}

}  // namespace

void wait(const Event& event, Seconds timeout) {
  wait_in_steps([&](auto time) { return event.wait_for(time); }, [&] { event.wait(); }, timeout);
}

void finish(const Queue& queue, Seconds timeout) {
  wait_in_steps([&](auto time) { return queue.finish_for(time); }, [&] { queue.finish(); },
                timeout);
}

}  // namespace gpubin::python
