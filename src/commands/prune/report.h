// Words the result of `gpubin prune`, as text and as the JSON that docs/json.md describes.
#pragma once

#include "commands/common/json.h"
#include "commands/common/page.h"
#include "commands/common/remarks.h"
#include "commands/prune/prune.h"

namespace gpubin::app {

std::string text_of(const PruneRequest& request, const PruneReport& report);
std::vector<Remark> remarks_on(const PruneReport& report);
Json to_json(const PruneRequest& request, const PruneReport& report);

}  // namespace gpubin::app
