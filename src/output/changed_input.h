// Inputs are mapped, so reading one that another process has cut short raises SIGBUS. Overwriting a
// file, as cp does, cuts it first.
#pragma once

namespace gpubin::internal {

// From now on, such a read removes the unfinished outputs, prints `prefix` and a message that names
// the file, and ends the process with status 2. Any other SIGBUS takes its usual course.
//
// Only a program's main() may call this, since a library must leave signals to its host.
void exit_if_an_input_changes(const char* prefix);

}  // namespace gpubin::internal
