// Makes whatever goes wrong in the work on a file an error of that file, with its name.
#pragma once

#include <functional>
#include <optional>

#include "base/errors.h"

namespace gpubin::app {

// Runs `work`, and returns what it throws.
inline std::optional<Error> error_of(const std::string& path, const std::function<void()>& work) {
  const auto named = [&](gpubin_status status, std::string_view cause) {
    return Error(status, fmt::format("{}: {}", printable(path), printable_lines(cause)));
  };
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    // When an allocation fails, libgpubin has no memory for a longer message.
    const bool is_bare = error.status() == GPUBIN_ERROR_OUT_OF_MEMORY &&
                         !std::string_view(error.what()).starts_with(printable(path));
    return is_bare ? named(error.status(), error.what()) : error;
  } catch (const std::bad_alloc&) {
    return named(GPUBIN_ERROR_OUT_OF_MEMORY, "out of memory");
  }
}

// The same, but the error is thrown.
inline void working_on(const std::string& path, const std::function<void()>& work) {
  if (const std::optional<Error> error = error_of(path, work)) throw Error(*error);
}

}  // namespace gpubin::app
