// LLVM IR as text, such as Triton keeps beside each kernel that it compiles.
#pragma once

#include "base/bytes.h"
#include "loader/targets/identity.h"

namespace gpubin::internal {

// Its kind is Text if it is a module for a GPU, and otherwise Unknown.
Identity identify_llvm_text(Bytes bytes);

}  // namespace gpubin::internal
