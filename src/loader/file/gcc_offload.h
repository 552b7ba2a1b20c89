// GCC's OpenMP and OpenACC. An object holds GCC's own IR, in sections called .gnu.offload_lto_*.
// Linking compiles that for each target, and puts the results into ordinary data:
//
//   amdgcn   one code object
//   nvptx    a module of PTX for the program, and one for each part of libgomp and libc that it
//            uses. The driver links them when the program starts.
#pragma once

#include "binary/host_sections.h"
#include "loader/formats/bundle.h"

namespace gpubin::internal {

// There are none unless the file has GCC's marks.
Result<std::vector<Bundle>> read_gcc_offload(const HostFile& host, const Limits& limits);

}  // namespace gpubin::internal
