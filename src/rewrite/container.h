// Writes one container again with only some of its images.
#pragma once

#include "loader/formats/bundle.h"
#include "rewrite/splice.h"

namespace gpubin::app {

// `kept` has a flag for each entry. `level` is the zstd level for what is not yet compressed so.
// Returns nothing if the container is of a kind that cannot be written.
std::optional<Pieces> pruned_container(const internal::Bundle& bundle,
                                       const std::vector<bool>& kept,
                                       const internal::Limits& limits, std::optional<int> level);

// Does the same for an object that has a section for each image. It is never compressed.
Pieces pruned_object_bundle(Bytes object, const std::vector<bool>& kept,
                            const internal::Limits& limits);

}  // namespace gpubin::app
