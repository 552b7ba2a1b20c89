// Decides what passes a check.
//
// - A file passes on a GPU if all its bundles run there. It also passes if some do, and it is
//   partial by design or the request allows it to be partial.
// - Files that are alternatives pass or fail together. See file_sets.h.
// - A GPU passes if it is usable, at least one file was judged, and every such file passes on it.
// - A machine passes if one of its GPUs passes or, with all_devices, if they all do. It fails if
//   the software's runtime would give up on finding one of the others.
// - The check passes if every machine passes and every file could be read in full.
#pragma once

#include "commands/check/check.h"

namespace gpubin::app {

bool allows_partial(const CheckRequest& request, const FileResult& file);

// Sets the report's outcome, its sets and each of its `passed` fields.
void apply_pass_rule(const CheckRequest& request, CheckReport& report);

}  // namespace gpubin::app
