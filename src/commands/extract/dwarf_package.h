#pragma once

#include <optional>
#include <string>

#include "contents/split_dwarf.h"

namespace gpubin::app {

// Returns the .dwo as a DWARF package. LLVM, LLDB and GDB all look for IMAGE.dwp first, so they
// find a package of that name whatever the image calls its .dwo. Returns nothing if the .dwo holds
// more than one compile unit, or has type units.
std::optional<std::string> make_dwarf_package(const Dwo& dwo);

}  // namespace gpubin::app
