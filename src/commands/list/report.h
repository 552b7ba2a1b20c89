// Words the parts of `gpubin list`, as text and as the JSON that docs/json.md describes.
#pragma once

#include "commands/list/json_writer.h"
#include "contents/image_details.h"
#include "contents/supported_gpus.h"
#include "contents/target_summary.h"

namespace gpubin::app {

// Returns "linking", "compiling" or "".
const char* to_string(gpubin_need need);

std::string image_text(const ImageDetails& details);
std::string bundle_text(size_t index, const gpubin_bundle_info& bundle);
std::string text_of(const std::vector<TargetSummary>& rows, size_t bundle_count);
std::string text_of(const std::vector<SupportedGpu>& gpus);

// The text is to go inside `depth` objects and arrays.
std::string image_json(const ImageDetails& details, bool with_kernels, size_t depth);
// It goes on to the array of the bundle's images.
void begin_bundle(JsonWriter& json, const gpubin_bundle_info& bundle);
Json to_json(const std::vector<SupportedGpu>& gpus);

}  // namespace gpubin::app
