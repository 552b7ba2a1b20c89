// A host file whose device code has been moved to kpack archives. A section of MessagePack gives
// its name in them and where to look, and each HIP wrapper gives the number of its bundle.
#pragma once

#include <span>

#include "binary/host_sections.h"
#include "loader/file/file_index.h"

namespace gpubin::internal {

// The archives that the file would take code for this device from, and that are not there. Any one
// of them would do.
std::vector<std::string> missing_archives(const FileIndex& index, const Target& device);

// Adds a bundle for each wrapper, with its images from every archive that is there. False if the
// file has no such reference.
Result<bool> follow_kpack_reference(std::span<const HostSection> sections, const InputFile& input,
                                    FileIndex& index);

}  // namespace gpubin::internal
