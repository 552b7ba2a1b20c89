// Works out how one file runs on each GPU. Whether that is good enough is left to pass_rule.h.
#pragma once

#include "commands/check/check.h"

namespace gpubin::app {

// Returns a result for the input or, if it is a package, for each of its members. It leaves out the
// files that CheckReport::files leaves out.
std::vector<FileResult> check_input(const CheckRequest& request, const std::vector<Gpu>& gpus,
                                    const Input& input, ProgressMeter& meter);

}  // namespace gpubin::app
