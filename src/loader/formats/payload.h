#pragma once

#include <span>

#include "loader/formats/bundle.h"

namespace gpubin::internal {

// Adds the image that one of LLVM's containers stores, uncompressed, under `id`.
//
// Their labels say sm_80 for a cubin, PTX or a whole fatbin alike, and those run on different GPUs;
// and Intel's SPIR-V is wrapped twice. So unless it is for AMD or the host, the payload is looked
// at now.
//
// `earlier` may be the entries of the bundle before. A library repeats its IDs in every bundle, and
// they then need not be parsed again.
Result<> add_payload(std::vector<Entry>& entries, std::string_view id, Bytes payload,
                     const Limits& limits, std::span<const Entry> earlier = {});

// Adds to each label what the first bytes of its image show: its kind, and whether it is linked.
// That costs a page of the file for each image, so it is not done where the answer is known.
void complete_labels(Bundle& bundle);

}  // namespace gpubin::internal
