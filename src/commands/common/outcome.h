// The overall answer to a question such as "will this run?".
#pragma once

#include <gpubin/gpubin.h>

#include <cstdint>

namespace gpubin::app {

// The values are the exit statuses of grep. To combine several outcomes, take the greatest.
enum class Outcome : uint8_t { Yes = 0, No = 1, Error = 2 };

// "No GPU code" and "no code for this GPU" are answers. Every other failure is an error.
inline Outcome outcome_of(gpubin_status status) {
  if (status == GPUBIN_OK) return Outcome::Yes;
  const bool is_answer = status == GPUBIN_ERROR_NO_GPU_CODE || status == GPUBIN_ERROR_INCOMPATIBLE;
  return is_answer ? Outcome::No : Outcome::Error;
}

}  // namespace gpubin::app
