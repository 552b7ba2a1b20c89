#pragma once

#include "support/json.h"

namespace test {

inline Outcome run_on_host(Strings arguments) {
  arguments.insert(arguments.begin(), {"run", sample_path("run/host.offload")});
  return gpubin_cli(arguments);
}

// A struct Job of kernels.c, and the first six numbers that a kernel reports of it.
inline constexpr const char* kJob =
    "{i8=-3 in:f32=1,2.5 i16=4,5,6 {i8=7, f64=0.125} i8=0 {align=16 f32=8,9} out:f64:7}";
inline constexpr std::string_view kJobReport = "-3 2.5 6 7 0.125 9";

}  // namespace test
