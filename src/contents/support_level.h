// How well a file runs on one GPU.
#pragma once

#include <gpubin/gpubin.h>

#include <cstdint>
#include <string>

namespace gpubin::app {

// Each field means what the field of that name in gpubin_selection_info means.
struct SupportLevel {
  gpubin_coverage coverage = GPUBIN_COVERAGE_NONE;
  gpubin_fit fit = GPUBIN_FIT_NONE;
  bool uncertain = false;
  std::string oldest_runtime;
  uint32_t oldest_runtime_version = 0;

  bool operator==(const SupportLevel&) const = default;
};

inline SupportLevel support_level_of(const gpubin_selection_info& info) {
  return {info.coverage, info.fit, info.uncertain != 0, info.oldest_runtime,
          info.oldest_runtime_version};
}

}  // namespace gpubin::app
