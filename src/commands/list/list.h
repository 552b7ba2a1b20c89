// Shows what files hold. Unless asked for images or kernels, it unpacks nothing.
#pragma once

#include "commands/common/outcome.h"
#include "inputs/inputs.h"

namespace gpubin::app {

struct ListOptions {
  InputRequest inputs;
  bool images = false;
  bool kernels = false;
  bool gpus = false;
  bool json = false;
};

// It prints as it goes, since the kernels of a large library make hundreds of megabytes.
Outcome list(const ListOptions& options);

}  // namespace gpubin::app
