// Words the result of `gpubin diff`, as text and as the JSON that docs/json.md describes.
#pragma once

#include "commands/common/json.h"
#include "commands/common/page.h"
#include "commands/diff/diff.h"

namespace gpubin::app {

// Unless `verbose`, each list is cut to its first few lines, so that the whole fits a screen.
std::string text_of(const DiffReport& report, bool verbose, const Screen& screen = {});
Json to_json(const DiffReport& report);

}  // namespace gpubin::app
