// Finds the files that are alternatives to each other. rocBLAS, for one, keeps a file for each GPU
// in one folder, and loads only those for the GPU that it finds. docs/check.md has the rules.
#pragma once

#include "commands/check/check.h"

namespace gpubin::app {

// Fills in CheckReport::sets and FileResult::set. Each file must already have its own `passed`,
// which a member of a set then gives up for the set's.
void judge_file_sets(CheckReport& report);

}  // namespace gpubin::app
