#pragma once

#include <string>

#include "base/bytes.h"

namespace gpubin::app {

// Reads a file or a pipe to its end; "-" is standard input. The message of an error does not name
// the path, so that the caller can say what the file was for.
internal::Blob read_file(const std::string& path, size_t max_bytes);

}  // namespace gpubin::app
