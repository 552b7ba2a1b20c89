// The parts of JSON that several commands share.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "commands/common/words.h"

namespace gpubin::app {

using Json = nlohmann::ordered_json;

std::string json_text(const Json& value, bool one_line = false);

// Adds a key to `item` for each field of the level.
void add_support_level(Json& item, const SupportLevel& level);

// Adds the keys "error" and "status" to `item`.
void add_error(Json& item, const Error& error);

// Returns the line that --json prints when a command fails as a whole.
std::string failure_json(const Error& error);

}  // namespace gpubin::app
