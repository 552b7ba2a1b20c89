// Checks that each GPU chooses from a pruned file what it chose from the original.
#pragma once

#include "base/bytes.h"
#include "contents/needed_images.h"
#include "machines/fleet.h"

namespace gpubin::app {

// A file, with what some GPUs make of it.
struct SelectedFile {
  SelectedFile(File opened, internal::Bytes contents, std::span<const Gpu> gpus, bool with_fallback)
      : file(std::move(opened)),
        bytes(contents),
        selections(select_for_each(file, gpus)),
        needed(needed_images(file, selections, with_fallback)) {}

  File file;
  internal::Bytes bytes;
  std::vector<Selection> selections;
  ImageFlags needed;
};

// Returns the first difference, in words. The needed images of each bundle must have the same
// bytes, each GPU must choose the same of them, and each must lack the same bundles.
std::optional<std::string> image_difference(const SelectedFile& before, const SelectedFile& after);

}  // namespace gpubin::app
