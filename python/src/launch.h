// Turns Python objects into a kernel's arguments, and launches it.
#pragma once

#include "commands/run/parameter_types.h"
#include "devices.h"

namespace gpubin::python {

struct Parameter {
  std::optional<size_t> size;
  std::optional<app::ParameterType> type;
};

// Python's Kernel.
struct TypedKernel {
  TypedKernel(Kernel found, DeviceState& owner);

  Kernel kernel;
  DeviceState* device;
  std::string name;  // As people write it.
  // It is not set if neither the image nor the kernel's name tells how many there are.
  std::optional<std::vector<Parameter>> parameters;
};

// docs/python.md says how each kind of argument is passed, and when this waits. With no `queue`,
// the launch goes on the stream of its device arrays, or else on the default queue.
Event launch(const TypedKernel& kernel, const nb::args& arguments, const LaunchConfig& config,
             LaunchQueue* queue);

}  // namespace gpubin::python
