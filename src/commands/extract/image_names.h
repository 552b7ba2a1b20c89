// Names extracted files as STEM-BUNDLE-TARGET.EXTENSION. Whatever the input claims, each name is
// unique, has only letters, digits and the characters +-_. and never starts with a dash or a dot.
#pragma once

#include <gpubin/gpubin.hpp>
#include <string>
#include <vector>

namespace gpubin::app {

// Returns a name without an extension for each image of the bundle.
std::vector<std::string> image_stems(const File& file, size_t bundle);

// Returns the extension with its dot, as in ".hsaco".
std::string_view extension_of(const Image& image);

}  // namespace gpubin::app
