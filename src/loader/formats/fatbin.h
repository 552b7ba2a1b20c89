// NVIDIA's fatbin: a 16-byte header, then entries end to end, each a header and a payload. There is
// no count or index. NVIDIA does not document the entry header; the names here are ours.
#pragma once

#include "binary/header_reader.h"
#include "loader/formats/bundle.h"

namespace gpubin::internal {

inline constexpr std::string_view kFatbinMagic = "\x50\xED\x55\xBA";

Result<Bundle> read_fatbin(Bytes bytes, const Limits& limits, HeaderReader& headers);

// A fatbin of one uncompressed entry, from that entry's own header and its unpacked image. The
// header carries the JIT's options and compatibility data that a bare image lacks, and unpacking it
// ourselves spares the need for a driver that knows zstd.
Blob make_fatbin(Bytes entry_header, Bytes image);

// The same for an entry that cannot be unpacked, which is copied as it is.
Blob isolate_fatbin_entry(Bytes entry_header, Bytes stored);

}  // namespace gpubin::internal
