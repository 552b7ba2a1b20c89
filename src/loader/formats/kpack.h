// ROCm's kpack archive, into which a packer moves the code objects of many libraries:
//
//   "KPAK", u32 version, u64 offset of the table, ..., data, the table in MessagePack
//
// The table maps "lib/libfoo.so#0" and a target ID to an ordinal. That counts either blobs, which
// the table locates, or zstd frames, which follow one another, each after its size.
#pragma once

#include "loader/formats/bundle.h"

namespace gpubin::internal {

inline constexpr std::string_view kKpackMagic = "KPAK";

inline bool is_kpack(Bytes bytes) { return bytes.starts_with(kKpackMagic); }

// A bundle for each key of the table, which is its `member`.
Result<std::vector<Bundle>> read_kpack(Bytes bytes, const Limits& limits);

}  // namespace gpubin::internal
