// Prints the man page, from the same definitions that parse the flags.
#pragma once

#include <span>

#include "commands/common/command.h"

namespace gpubin::app {

void print_man_page(std::span<const CommandEntry> commands);

}  // namespace gpubin::app
