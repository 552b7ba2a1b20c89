// Puts images that come from several files into one clang bundle. HIP takes its code in that form,
// and selection ranks images only within a bundle.
#pragma once

#include <gpubin/gpubin.hpp>
#include <span>
#include <string>
#include <string_view>

namespace gpubin::app {

std::string_view bytes_of(const Image& image);

std::string bundle_of(std::span<const Image> images);

// Whether selection would choose `challenger` over `holder` for the GPU. A tie goes to `holder`.
bool outranks(const Image& challenger, const Image& holder, Device gpu);

}  // namespace gpubin::app
