// Sums up a file's images by target. It reads only labels, so it unpacks nothing.
#pragma once

#include <cstdint>
#include <gpubin/gpubin.hpp>
#include <string>
#include <vector>

namespace gpubin::app {

// The images that have the same target and the same need for compiling or linking.
struct TargetSummary {
  std::string target;
  gpubin_need need = GPUBIN_NEED_NOTHING;
  size_t bundles = 0;  // How many bundles have such an image.
  uint64_t bytes = 0;  // The total size of the images, unpacked.
};

// Each vendor's targets are in numerical order.
std::vector<TargetSummary> summarize_targets(const File& file);

}  // namespace gpubin::app
