// Shows how well a file runs on one GPU, in the same way for `list --gpus` and `check`.
#pragma once

#include "cli/output.h"
#include "inspect/support_level.h"

namespace gpubin::cli {

// Adds a key to `item` for each field of the level.
void add_support_level(Json& item, const inspect::SupportLevel& level);

}  // namespace gpubin::cli
