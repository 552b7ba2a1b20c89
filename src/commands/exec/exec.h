// Runs a program with gpubin's hooks. CUDA's runtime is linked statically and cannot be hooked, so
// its code is checked only after the program has failed.
#pragma once

#include <string>
#include <vector>

#include "commands/exec/child_process.h"

namespace gpubin::app {

struct ExecRequest {
  std::vector<std::string> command;  // The program, and then its arguments.
  std::vector<std::string> folders;  // Of side files.
  // Hides the GPUs on which the program, or a library that it links, cannot run.
  bool hide_unfit_gpus = false;
};

struct ExecReport {
  Ending ending;
  // If the program failed, these explain each CUDA library that it loaded and that does not fit.
  std::vector<std::string> messages;
};

// Throws gpubin::Error only before it has started the program.
ExecReport exec(const ExecRequest& request);

}  // namespace gpubin::app
