// Sums up why a GPU failed a check, so that each thing to do is said once.
#pragma once

#include "commands/check/check.h"

namespace gpubin::app {

// Some files that the same steps cure.
struct Failure {
  std::vector<const FileResult*> files;  // The first is the one that shows the cause best.
  Advice steps;                          // It has no alternatives.
};

// What the report judges: each set in place of its members, and every other file that has a say.
std::vector<const FileResult*> judged_units(const CheckReport& report);

// Where files need different drivers or releases of ROCm, every step names the newest. Files that
// could not be read in full are left out.
std::vector<Failure> failures_on(const CheckReport& report, size_t gpu);

}  // namespace gpubin::app
