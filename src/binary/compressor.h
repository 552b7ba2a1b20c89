// Compresses with zstd. Like the writers that use it, this is not part of libgpubin.
#pragma once

#include <span>

#include "base/bytes.h"

namespace gpubin::internal {

struct ZstdOptions {
  int level;
  bool long_distance = false;
  // It applies to large inputs. The result is the same for any number of cores.
  bool on_every_core = false;
};

// Returns one frame that holds all the pieces, and that states its unpacked size.
Result<Blob> zstd_frame(std::span<const Blob> pieces, const ZstdOptions& options);

}  // namespace gpubin::internal
