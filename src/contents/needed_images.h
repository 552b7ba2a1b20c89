// Decides which of a file's images some GPUs need. `size` adds those up, and `prune` keeps them.
#pragma once

#include <gpubin/gpubin.hpp>
#include <span>
#include <vector>

namespace gpubin::app {

// For each bundle, a flag for each of its images.
using ImageFlags = std::vector<std::vector<bool>>;

// Returns the images of a bundle that the GPU's runtime, or a linker, may take. That is the best
// one, and any others that only the runtime can rule out.
std::vector<size_t> chosen_images(const File& file, const Selection& selection, size_t bundle);

// Flags the chosen images, and those that are not for an AMD or NVIDIA GPU at all, such as the host
// code of an OpenMP region. `with_fallback` adds the PTX or SPIR-V that later GPUs could compile.
ImageFlags needed_images(const File& file, std::span<const Selection> selections,
                         bool with_fallback);

// Whether the image at that rank has a reason with this code.
bool has_reason(const Selection& selection, size_t bundle, size_t rank, std::string_view code);

}  // namespace gpubin::app
