// What an image expects to have been done before its first kernel runs, and after its last.
#pragma once

#include "loader/runtime/module.h"

namespace gpubin::internal {

// Aims the pointers of its indirect variables, sets up its OpenMP runtime, and runs its global
// constructors. It gives the kernels that run its global destructors, which the module owns.
Result<std::vector<const Kernel*>> start_up(Module& module);

// Runs one of those, and waits for it. The module may already have lost its last reference.
Result<> run_destructors(const Kernel& kernel);

}  // namespace gpubin::internal
