// Prints, saves and compares the output buffers of `gpubin run`.
#pragma once

#include "commands/common/console.h"
#include "commands/run/kernel_argument.h"
#include "commands/run/run.h"

namespace gpubin::app {

class Results {
 public:
  // Checks --output, --expect and the tolerances, so that a mistake shows before the launch.
  Results(const RunOptions& options, const KernelInputs& inputs);

  // Call these after the launch. Outputs that go to a file are not printed.
  void save() const;
  void print() const;
  Json json() const;
  // Prints a message for each output that is not as expected.
  bool are_as_expected() const;

 private:
  bool is_as_expected(size_t output) const;

  const RunOptions& options_;
  std::vector<const Array*> outputs_;
  std::vector<Array> expected_;  // There may be fewer of these than outputs.
};

}  // namespace gpubin::app
