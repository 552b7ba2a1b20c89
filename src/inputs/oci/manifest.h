// Finds the container images in what `docker save` writes, or in an OCI image layout.
//
// Docker's manifest.json is an array with each image's configuration, tags and layers, as paths.
// OCI's index.json names manifests by digest, and each is the file blobs/ALGORITHM/HASH. A manifest
// names a configuration and layers in the same way, or it is another index, with one manifest for
// each platform. Since version 25, Docker writes both. The source is the OCI Image Format
// Specification, in image-layout.md, image-index.md and manifest.md.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpubin::app {

struct ContainerImage {
  // Tells the image from the others in the same place, as in "app:1.0,linux-arm64". It is empty if
  // there are no others, and it has no slash.
  std::string label;
  std::vector<std::string> layers;  // Their paths in the layout, with the lowest layer first.
};

// Returns the bytes of a file of the layout, or nothing if there is no such file. The bytes must
// stay valid until the caller is done with the layout. The path is never absolute and has no "..".
using LayoutFiles = std::function<std::optional<std::string_view>(const std::string& path)>;

// Whether a file of this name lists the images of its folder.
bool is_image_index_name(std::string_view name);

// Whether the path has a digest in it, as those of layers, manifests and configurations do.
bool has_digest(std::string_view path);

// Returns nothing if the files are not a layout, or if the layout holds only other artifacts.
// Throws gpubin::Error, with a message that names `place`, if the layout is damaged.
std::vector<ContainerImage> read_container_images(const LayoutFiles& files,
                                                  const std::string& place);

}  // namespace gpubin::app
