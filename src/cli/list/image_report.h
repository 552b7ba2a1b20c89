// Shows one image for `gpubin list`, as text and as JSON.
#pragma once

#include "cli/output.h"
#include "inspect/contents/image_details.h"

namespace gpubin::cli {

// Returns "linking", "compiling" or "".
const char* to_string(gpubin_need need);

std::string image_text(const inspect::ImageDetails& details);
// The text is to go inside `depth` objects and arrays.
std::string image_json(const inspect::ImageDetails& details, bool with_kernels, size_t depth);

}  // namespace gpubin::cli
