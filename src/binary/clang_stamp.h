// Clang leaves its version in the .comment section of all that it compiles.
#pragma once

#include "binary/elf.h"

namespace gpubin::internal {

// The newest major version that the file names, or 0 if it names none.
unsigned clang_version_of(const Elf& file);

}  // namespace gpubin::internal
