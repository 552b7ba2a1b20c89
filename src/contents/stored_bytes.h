// How much of a file each of its images takes up.
#pragma once

#include <gpubin/gpubin.hpp>
#include <vector>

namespace gpubin::app {

// Returns `whole` in the proportion of `part` to `all`.
inline uint64_t share_of(uint64_t whole, uint64_t part, uint64_t all) {
  if (part >= all) return whole;
  return static_cast<uint64_t>(static_cast<long double>(whole) * part / all);
}

// Returns a figure for each image of the bundle. Images that share one compressed stream divide it
// in proportion to their unpacked sizes. It reads only labels.
std::vector<uint64_t> stored_bytes(const File& file, size_t bundle);

}  // namespace gpubin::app
