// Measures the GPU code in software as it is stored: by target, by kernel, and by what some GPUs
// need.
#pragma once

#include <span>

#include "commands/common/outcome.h"
#include "inputs/progress.h"
#include "machines/fleet.h"

namespace gpubin::app {

struct SizeRequest {
  InputRequest inputs;
  // Without targets or saved devices, nothing is said about what is needed.
  MachineRequest machines;
  bool with_fallback = false;  // PTX or SPIR-V for later GPUs counts as needed.
  bool with_kernels = false;   // This unpacks every image that it counts.
};

struct TargetSize {
  std::string target;
  size_t images = 0;
  uint64_t stored_bytes = 0;
  uint64_t unpacked_bytes = 0;
  uint64_t needed_bytes = 0;  // The part of `stored_bytes` that the GPUs need.
};

// A kernel or a template, summed over its images. The share of a compressed image is an estimate.
struct CodeSize {
  std::string name;
  size_t kernels = 1;
  uint64_t stored_bytes = 0;
};

// Each list has the largest first. If there are GPUs, kernels are counted only in needed images.
struct Sizes {
  uint64_t stored_bytes = 0;
  uint64_t needed_bytes = 0;
  std::vector<TargetSize> targets;
  std::vector<CodeSize> kernels;
  std::vector<CodeSize> templates;  // A kernel that is no template stands for itself.
  uint64_t outside_kernels_bytes = 0;
};

struct FileSize {
  std::string path;
  std::optional<Error> error;  // If it is set, the rest is empty.
  Sizes sizes;
  std::vector<std::string> unserved_gpus;  // The labels of the GPUs that it has no code for.
  uint64_t bytes_worth_scanning = 0;       // Of data in which FileOptions::scan may find more.
};

struct SizeReport {
  std::vector<Gpu> gpus;
  std::vector<FileSize> files;  // Only those that hold GPU code, or cannot be read.
  Sizes total;
  Outcome outcome = Outcome::No;  // It is Yes if any file holds GPU code.
};

// Throws only if the request is invalid.
SizeReport measure_sizes(const SizeRequest& request, const ProgressCallback& on_progress = {});

// Measures one file by target, from its labels alone.
Sizes sizes_by_target(const File& file);

Sizes sum_of(std::span<const Sizes* const> parts);

}  // namespace gpubin::app
