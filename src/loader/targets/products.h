// The GPUs that people know by name. Each vendor lists its own in its gpus.h.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpubin::internal {

struct KnownGpu {
  const char* target = "";
  const char* products = "";  // Separated by ", ", with the best known first.
  // The first version of PTX that has it, as 100 * major + minor; or 0.
  unsigned first_ptx = 0;
  // The first and last toolkits that build for it, as 1000 * major + 10 * minor; or 0.
  unsigned first_toolkit = 0;
  unsigned last_toolkit = 0;
  // The first ROCm release whose runtime can use it, in the same form; or 0 if that is not known.
  unsigned first_rocm = 0;
  // Names that are recognised but not listed: rarer products, vGPU types, and chips as lspci has
  // them. A name that was given to more than one GPU is in each of their rows.
  const char* other_names = "";
  // The target of the CPU that its products include. If only some do, `with_cpu` repeats those.
  const char* cpu = "";
  const char* with_cpu = "";
};

// The GPUs of every vendor.
std::vector<const KnownGpu*> known_gpus();

// Takes a processor's name without features, such as gfx90a or sm_90. Null if it has no row.
const KnownGpu* find_gpu(std::string_view target_name);

// The GPUs that were sold under a name: usually one, but three for "RTX 6000". It takes "H100" as
// well as what the vendors' tools and lspci print, such as "NVIDIA H100 80GB HBM3 MIG 1g.10gb". A
// name with another GPU's name after it is not found.
std::vector<const KnownGpu*> gpus_of_product(std::string_view name);

// Splits "MI300X:xnack+" into "MI300X" and ":xnack+".
std::pair<std::string_view, std::string_view> split_features(std::string_view text);

// The CPU that is part of a product: "aarch64" for a GH200, and "x86_64" for an MI300A. Empty for
// any other product, and for a target. It takes whatever parse_device takes.
std::string_view cpu_of_product(std::string_view name);

// The target that is closest in spelling, or the closest product with its target, as in
// "RX 7700 (gfx1101)". Empty if none is close.
std::string nearest_gpu_name(std::string_view text);

}  // namespace gpubin::internal
