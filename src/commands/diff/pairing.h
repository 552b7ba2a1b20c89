// Finds which file of a new release stands for which file of an old one.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gpubin::app {

// Indices into the two lists of paths. One is missing if the file was added or removed.
struct PathPair {
  std::optional<size_t> before;
  std::optional<size_t> after;
};

// Pairs paths that are equal, then paths that differ only in version numbers, and then files whose
// names do. Two lone files are always a pair. Every path is in exactly one element of the result.
std::vector<PathPair> pair_paths(std::span<const std::string> before,
                                 std::span<const std::string> after);

}  // namespace gpubin::app
