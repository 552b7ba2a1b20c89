// Like gpubin.hpp, the code above the loader reports a failure by throwing gpubin::Error. Text from
// a file or a user is escaped on its way into a message, so every message is safe to show on a
// terminal.
#pragma once

#include <fmt/format.h>

#include <gpubin/gpubin.hpp>

#include "base/result.h"
#include "base/text.h"

namespace gpubin::app {

using internal::counted;
using internal::printable;
using internal::printable_lines;

template <class... Args>
Error invalid_argument(fmt::format_string<Args...> format, Args&&... args) {
  return {GPUBIN_ERROR_INVALID_ARGUMENT, fmt::format(format, std::forward<Args>(args)...)};
}

// Returns the value of a Result, or throws its error.
template <class T>
T or_throw(internal::Result<T> result) {
  if (!result) throw Error(result.error().status, result.error().message);
  return internal::take_value(std::move(result));
}

}  // namespace gpubin::app
