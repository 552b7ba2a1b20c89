// Reads numbers from a list such as "1,2,3", from "@FILE" or from "raw@FILE".
#pragma once

#include <optional>

#include "commands/run/element_type.h"

namespace gpubin::app {

// Returns nothing if the source is a list.
std::optional<std::string> file_named_by(std::string_view source);

// An error does not quote the source, so that the caller can say what it was for.
// `type` may be null for an .npy file, which records its own.
Array read_array(const ElementType* type, std::string_view source);

}  // namespace gpubin::app
