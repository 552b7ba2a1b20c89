// Reads the command line into a command's flags. CLI11 is slow to compile, so only this part has
// it.
#pragma once

#include <span>

#include "commands/common/command.h"

namespace gpubin::app {

// Returns the command that the words choose, ready to run. It returns null if they ask for the help
// or the version, which it has then printed. It throws gpubin::Error for a mistake. `words` are
// those after "gpubin".
std::unique_ptr<Command> parse_command_line(std::span<const CommandEntry> commands,
                                            std::vector<std::string> words);

}  // namespace gpubin::app
