// What keeps a small file from claiming all memory or time. The defaults are far above real
// libraries, whose images reach 134 MB and whose bundles number 24,000.
#pragma once

#include "base/bytes.h"

namespace gpubin::internal {

struct Limits {
  uint64_t image_size = uint64_t{2} << 30;  // Unpacked, as is the next.
  uint64_t bundle_size = uint64_t{16} << 30;
  uint64_t images = 4096;      // In a bundle.
  uint64_t bundles = 1 << 20;  // In a file; archive members count too.
  uint64_t depth = 8;          // Of containers in containers.
};

// `what` reads on from "the limit on".
inline Result<> check_limit(uint64_t value, uint64_t limit, std::string_view what, Bytes place) {
  if (value <= limit) return {};
  return place.error(GPUBIN_ERROR_LIMIT, "the limit on {} is {}, but this has {}", what, limit,
                     value);
}

inline Result<> check_image_count(uint64_t count, const Limits& limits, Bytes place) {
  return check_limit(count, limits.images, "the images in a bundle", place);
}

inline Result<> check_image_size(uint64_t size, const Limits& limits, Bytes place) {
  return check_limit(size, limits.image_size, "an image's unpacked bytes", place);
}

inline Result<> check_bundle_count(uint64_t count, const Limits& limits, Bytes place) {
  return check_limit(count, limits.bundles, "the bundles or members in a file", place);
}

// The limits for what lies inside the container at `place`.
inline Result<Limits> inside(Limits limits, Bytes place) {
  if (limits.depth == 0)
    return place.error(GPUBIN_ERROR_LIMIT, "containers are nested past the limit on depth");
  --limits.depth;
  return limits;
}

}  // namespace gpubin::internal
