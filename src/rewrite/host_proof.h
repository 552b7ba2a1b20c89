// Checks that pruning left a file's host code and data as they were. It reads both files afresh,
// and takes nothing on trust from the code that wrote the new one.
#pragma once

#include <optional>

#include "loader/formats/limits.h"

namespace gpubin::app {

// Returns the first difference, in words. Each section that is loaded must have the same bytes,
// except for the pointers to what moved, which must have followed it. Each must have the same
// address, except for the tables that only the dynamic linker reads.
std::optional<std::string> host_difference(internal::Bytes before, internal::Bytes after,
                                           const internal::Limits& limits);

}  // namespace gpubin::app
