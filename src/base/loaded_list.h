// How the auditing library of src/hooks tells `gpubin exec` which files a program has loaded.
#pragma once

namespace gpubin::internal {

// It names a file that exists. Each process appends absolute paths to it, with a NUL after each.
inline constexpr const char* kLoadedListVariable = "GPUBIN_LOADED_LIST";

}  // namespace gpubin::internal
