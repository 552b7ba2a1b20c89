// LLVM bitcode. We read the few records that name its target, and build no module.
#pragma once

#include "base/bytes.h"
#include "loader/targets/identity.h"

namespace gpubin::internal {

struct Bitcode {
  Target target;       // A triple that is not a GPU's is taken for a CPU's.
  bool embeds_images;  // It has a section of the kind that holds device code.
};

bool is_gpu_triple(std::string_view triple);

// Of a module for a GPU, from its triple and a function's "target-cpu" and "target-features".
Target target_of_module(std::string_view triple, std::string_view processor,
                        std::string_view features);

bool is_bitcode(Bytes bytes);
Result<Bitcode> read_bitcode(Bytes bytes);

}  // namespace gpubin::internal
