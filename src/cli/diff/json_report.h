// Converts the report of a diff to the JSON that docs/json.md describes.
#pragma once

#include "cli/output.h"

namespace gpubin::cli {

Json to_json(const inspect::DiffReport& report);

}  // namespace gpubin::cli
