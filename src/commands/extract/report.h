// Words the result of `gpubin extract`, as text and as the JSON that docs/json.md describes.
#pragma once

#include "commands/common/json.h"
#include "commands/common/remarks.h"
#include "commands/extract/extract.h"

namespace gpubin::app {

// The path of each file that was written.
std::string text_of(const ExtractReport& report);
std::vector<Remark> remarks_on(const ExtractReport& report);
Json to_json(const std::string& path, const ExtractReport& report);

}  // namespace gpubin::app
