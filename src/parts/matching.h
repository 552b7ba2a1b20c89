// Decides, for one GPU, which side image stands in for which embedded bundle.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "parts/side_files.h"

namespace gpubin::app {

// What is known of an embedded bundle. It does not keep the bundle's library loaded.
struct BundleIdentity {
  std::string library;  // It is printable.
  BundlePlace place;
  Signature signature;
  size_t code_hash;  // It tells apart bundles that have the same signature.
};

struct BundleMatch {
  std::optional<size_t> embedded;   // The best of the bundle's own images, if any runs.
  const SideImage* side = nullptr;  // Set if a side image stands in for the bundle.
  // Set only if the bundle was compared with a side image.
  std::shared_ptr<const BundleIdentity> identity{};
};

using BundleIdentities = std::vector<std::shared_ptr<const BundleIdentity>>;

// Returns a match for each bundle of each library. `selections` has one for each library.
// `served_earlier` has the bundles of this process that side images already stand in for.
//
// A side image is looked into only if it would rank before a bundle's own images.
std::vector<std::vector<BundleMatch>> match_side_images(Device gpu, std::span<const File> libraries,
                                                        std::span<const Selection> selections,
                                                        std::span<SideImage> side_images,
                                                        const BundleIdentities& served_earlier,
                                                        SideFileMessages& messages);

}  // namespace gpubin::app
