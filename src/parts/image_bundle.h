// Puts images that come from several files into one clang bundle, which is the form that HIP takes.
#pragma once

#include <gpubin/gpubin.hpp>
#include <span>
#include <string>
#include <string_view>

namespace gpubin::app {

std::string_view bytes_of(const Image& image);

std::string bundle_of(std::span<const Image> images);

}  // namespace gpubin::app
