// Advises someone who installed a library ready-built, and so would not rebuild it.
#pragma once

#include "commands/check/check.h"
#include "contents/known_libraries.h"

namespace gpubin::app {

// Replaces each rebuild with the build to install. `has_code` says whether this build would serve
// the GPU under another driver or ROCm.
Advice advise_on_library(const KnownLibrary& library, const Gpu& gpu, const GpuResult& result,
                         bool has_code);

// Whether each fix installs a library, at no stated version, and for the same toolkits.
bool can_install_together(const Fix& a, const Fix& b);

// Words such a fix for several libraries.
Fix install_together(const Fix& fix, const std::vector<std::string>& libraries, const Gpu& gpu);

}  // namespace gpubin::app
