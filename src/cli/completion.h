// Answers a shell that is completing a command line. The scripts in completion/ hold no flag:
// they run `gpubin --complete WORD...`, which looks at the same definitions that parse the flags.
#pragma once

#include <span>

#include "commands/common/command.h"

namespace gpubin::app {

// `words` are those after "gpubin", and the last is the word being completed. The first line of the
// answer is `files`, `folders`, `pids` or `words`. After `words`, each line has a candidate, a tab
// and a description.
void print_completions(std::span<const CommandEntry> commands, std::span<const std::string> words);

}  // namespace gpubin::app
