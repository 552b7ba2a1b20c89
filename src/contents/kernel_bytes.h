// How much of an image each of its kernels takes up.
#pragma once

#include <gpubin/gpubin.hpp>
#include <vector>

namespace gpubin::app {

// Returns the unpacked bytes of each kernel, in the image's order. Device functions that were not
// inlined, data, and tables that all the kernels share belong to none of them.
std::vector<uint64_t> kernel_bytes(const Image& image);

}  // namespace gpubin::app
