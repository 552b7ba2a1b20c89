// Finds the kernel that a person means, by its name or by a part of it.
#pragma once

#include <gpubin/gpubin.hpp>
#include <map>
#include <optional>
#include <string>

namespace gpubin::app {

// Maps the mangled names of kernels to their demangled names.
using KernelNames = std::map<std::string, std::string>;

// If `runnable` is true, returns the kernels of the bundles that have an image to run. Otherwise
// returns the kernels of the bundles that have none.
KernelNames kernel_names(const File& file, const Selection& selection, bool runnable,
                         std::optional<size_t> only_bundle = {});

struct FoundKernel {
  Kernel kernel;
  std::string name;
};

// Loads the kernel. If libgpubin knows no kernel by the name `wanted`, it is tried as part of a
// mangled or demangled name. Throws if several kernels match, or none does.
FoundKernel find_kernel(const File& file, Device device, const SelectOptions& options,
                        const std::string& wanted, std::optional<size_t> bundle);

}  // namespace gpubin::app
