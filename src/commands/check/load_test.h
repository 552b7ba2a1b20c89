// Tries a selection on the real runtime.
#pragma once

#include "commands/check/check.h"

namespace gpubin::app {

// Loads each bundle that counts and has an image, and looks up every kernel in it. `result` holds
// what the selection predicted, and is updated with what happened.
void run_load_test(const File& file, const Selection& selection, const Program& program,
                   GpuResult& result);

}  // namespace gpubin::app
