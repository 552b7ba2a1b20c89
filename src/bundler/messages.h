// What the bundler says on standard error. Each line is one write, so threads may share it.
#pragma once

#include <cstdio>

#include "base/result.h"
#include "base/text.h"

namespace gpubin::bundler {

using namespace internal;

template <class... Args>
void say(fmt::format_string<Args...> format, Args&&... args) {
  const std::string text = fmt::format(format, std::forward<Args>(args)...);
  std::fputs(fmt::format("gpubin-bundler: {}\n", text).c_str(), stderr);
}

template <class... Args>
void warn(fmt::format_string<Args...> format, Args&&... args) {
  say("warning: {}", fmt::format(format, std::forward<Args>(args)...));
}

// The error for a command line that cannot be obeyed.
template <class... Args>
[[nodiscard]] Failure refuse(fmt::format_string<Args...> format, Args&&... args) {
  return fail(GPUBIN_ERROR_INVALID_ARGUMENT, format, std::forward<Args>(args)...);
}

// `result`, with the name of its file in front of any error.
template <class T>
Result<T> in_file(std::string_view name, Result<T> result) {
  if (!result) return within(printable(name), result.error());
  return result;
}

}  // namespace gpubin::bundler
