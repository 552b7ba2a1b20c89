// Reads standard input, or a named pipe, to its end.
#pragma once

#include <functional>

#include "inputs/inputs.h"
#include "inputs/spool.h"

namespace gpubin::app {

// Whether the path is "-", or another name for standard input.
bool is_standard_input(const std::string& path);

// Appends the input's bytes to `spool`, and tells `on_read` how many there are so far. Throws
// gpubin::Error if they cannot be read, or if there are more than `max_size`.
void read_stream(const Input& input, uint64_t max_size, Spool& spool,
                 const std::function<void(uint64_t)>& on_read);

}  // namespace gpubin::app
