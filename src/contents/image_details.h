// Gathers what can be said about each image of a file.
#pragma once

#include <functional>
#include <gpubin/gpubin.hpp>
#include <optional>
#include <string>
#include <vector>

#include "contents/split_dwarf.h"

namespace gpubin::app {

struct ImageDetails {
  Info<gpubin_image_label> label;
  std::optional<Image> image{};  // Set if the image was opened.
  std::optional<Error> error{};  // Set if the image could not be opened.
  std::vector<Dwo> dwos{};

  // The image itself may show a need that its label does not.
  gpubin_need need() const { return image ? image->info().need : label.need; }
};

struct ImageDescription {
  size_t bundle;
  std::string text;
  std::optional<Error> error;  // Set if the image could not be opened.
};

// Opens every image and calls `describe` with it, on all cores. `use` gets the descriptions one at
// a time, in file order. Only a bounded amount of the file is in memory at once.
void describe_images(const File& file, ImageDepth depth,
                     const std::function<std::string(const ImageDetails&)>& describe,
                     const std::function<void(const ImageDescription&)>& use);

}  // namespace gpubin::app
