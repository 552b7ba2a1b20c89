// Loads a kernel, launches it, and shows its output buffers.
#pragma once

#include <gpubin/gpubin.hpp>
#include <optional>

#include "commands/common/outcome.h"

namespace gpubin::app {

// Each is as it was typed.
struct RunOptions {
  std::string file;
  FileOptions reading;
  std::string kernel;
  std::vector<std::string> arguments;
  std::vector<std::string> settings;
  std::optional<std::string> device;
  std::optional<std::string> bundle;
  std::string grid = "1";
  std::string block = "1";
  std::optional<std::string> cluster;
  std::string shared = "0";
  std::optional<std::string> stack;
  std::optional<std::string> heap;
  bool cooperative = false;
  std::string image;
  bool native_only = false;
  bool without_services = false;
  std::optional<uint64_t> repeat;
  std::optional<double> timeout;
  std::vector<std::string> outputs;
  std::vector<std::string> expected;
  double tolerance = 0;
  double relative_tolerance = 0;
  bool json = false;
};

// Unlike the other commands it prints as it goes, since a kernel may print too, crash or never end.
Outcome run_kernel(const RunOptions& options);

}  // namespace gpubin::app
