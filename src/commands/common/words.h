// The words and short phrases that several reports share.
#pragma once

#include <string>
#include <string_view>

#include "base/errors.h"
#include "contents/support_level.h"

namespace gpubin::app {

// If the text is wider than `width`, replaces enough of its start with "..." to make it fit.
std::string shortened(std::string_view text, size_t width);
// The same, but it replaces the end.
std::string abridged(std::string_view text, size_t width);

std::string human_size(uint64_t bytes);

const char* to_string(gpubin_coverage coverage);
const char* to_string(gpubin_fit fit);
// Returns "native", "generic", "JIT", "maybe", "partial" or "none".
std::string_view to_string(const SupportLevel& level);
// Returns the name that docs/json.md gives to the status.
const char* error_code(gpubin_status status);

// Returns the sentence that suggests --scan for a file with that much unscanned data.
std::string scanning_hint(std::string_view path, uint64_t bytes);

}  // namespace gpubin::app
