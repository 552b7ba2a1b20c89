// Works out what code the vendor's runtime should be given for some libraries, on the GPUs that are
// present, and what the user should be told. A program counts as a library here.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "parts/matching.h"

namespace gpubin::app {

// What takes the place of one embedded bundle.
struct Replacement {
  size_t library;
  uint64_t offset;            // As in gpubin_bundle_info.
  std::vector<Image> images;  // The best for each GPU, embedded or not, and any for the host.
  Renames renames;
};

struct Plan {
  std::vector<Replacement> replacements;
  std::vector<Device> unfit_gpus;  // Those on which some of the code cannot run.
  // The side files that were refused, and then an explanation for each library that cannot run.
  // There is none when all is well.
  std::vector<std::string> messages;
  BundleIdentities served;  // The bundles that were replaced.
};

// `served_earlier` has what earlier plans for the same process served.
Plan make_plan(std::span<const File> libraries, std::span<const Device> gpus,
               std::span<const std::string> folders, const BundleIdentities& served_earlier = {});

}  // namespace gpubin::app
