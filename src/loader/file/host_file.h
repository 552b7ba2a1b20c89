// Finds the bundles in a host object, program or library.
#pragma once

#include "binary/host_sections.h"
#include "loader/file/file_index.h"

namespace gpubin::internal {

// The sections of `host` may lie elsewhere than in the file.
Result<> read_host_file(const InputFile& input, const HostFile& host, FileIndex& index);

}  // namespace gpubin::internal
