// OpenMP as clang linked it up to release 14, and as compilers made from those releases do. Each
// target's image is a bare ELF file in ordinary data.
#pragma once

#include "binary/host_sections.h"
#include "loader/formats/bundle.h"

namespace gpubin::internal {

// There are none unless the file has a table of OpenMP's entries, and no section for its images.
Result<std::vector<Bundle>> read_old_openmp(const HostFile& host, const Limits& limits);

}  // namespace gpubin::internal
