// Launches a kernel on arguments that are in the host's memory, and times it.
#pragma once

#include <gpubin/gpubin.hpp>
#include <optional>
#include <span>
#include <vector>

#include "commands/run/kernel_argument.h"

namespace gpubin::app {

struct LaunchRequest {
  File file;
  Device device;
  Kernel kernel;
  LaunchConfig config;
  size_t repeat = 1;                // Every launch starts from the same buffers and settings.
  std::optional<double> timeout{};  // For each launch, in seconds.
};

// The seconds that each launch took, shortest first.
struct LaunchTimes {
  std::vector<double> on_host;    // From the launch to the end of the wait for it.
  std::vector<double> on_device;  // By the device's own clock, if the config asks for that.
};

// Leaves each output's result in its buffer. It returns nothing if a launch ran out of time, and
// that launch then goes on.
std::optional<LaunchTimes> launch_and_time(const LaunchRequest& request, KernelInputs& inputs);

// A CPU image records no parameters, but an OpenMP region is known to take a pointer to its launch
// environment. This throws if the null pointer for that is missing, because the other arguments
// would shift by one, and the wrong result could look like success.
void require_launch_environment(const Image& image, std::span<const HostValue> arguments);

}  // namespace gpubin::app
