// Writes a file's images, unpacked, to a folder.
#pragma once

#include <cstdint>
#include <functional>
#include <gpubin/gpubin.hpp>
#include <string>
#include <vector>

#include "commands/common/outcome.h"

namespace gpubin::app {

// With neither targets nor labels, every image is written.
struct ExtractRequest {
  std::string folder;  // It is made if there is something to write.
  // Writes the images that these GPUs would choose. Each entry is as split_targets() takes it.
  std::vector<std::string> targets;
  std::vector<std::string> labels;  // Writes the images that are labelled with these targets.
  bool replace_existing = false;
};

struct ExtractedFile {
  std::string path;
  size_t image;        // The number of the image that the file is, or belongs to.
  std::string target;  // That image's target.
  uint64_t size;
};

struct ExtractedBundle {
  std::vector<ExtractedFile> files;
  std::vector<std::string> notes;  // Says which debug information is missing or needs more work.
  std::vector<Error> errors;
};

struct ExtractReport {
  // No if there is no GPU code, or if a target or a label lacks an image.
  Outcome outcome = Outcome::Yes;
  std::vector<ExtractedBundle> bundles;  // One for each bundle of the file.
};

// Is told why a target or a label lacks an image, or that there is no GPU code. All calls are made
// on the caller's thread, before any image is written.
using WarningCallback = std::function<void(const std::string& message)>;

// `file` must have been opened from a path, and be named by it.
//
// Writes the bundles on all cores. An image that cannot be read or written is recorded in the
// report. Throws gpubin::Error if the request is invalid, or if the folder cannot be made.
ExtractReport extract(const File& file, const ExtractRequest& request,
                      const WarningCallback& on_warning = {});

}  // namespace gpubin::app
