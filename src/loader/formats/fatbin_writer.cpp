#include "binary/compressor.h"
#include "loader/formats/fatbin_layout.h"
#include "loader/formats/writers.h"

namespace gpubin::internal {
namespace {

template <class T>
Blob blob_holding(const T& value) {
  return Blob::copy({&value, sizeof value});
}

// NVIDIA's tools refuse an entry unless both of its sizes are exact, and it has only one codec's
// flag.
Result<Pieces> with_zstd(const Entry& entry, fatbin::EntryHeader header, int level) {
  Blob image{entry.stored, nullptr};
  if (entry.compression != Compression::None)
    image = TRY(Unpacker().unpack({entry.compression, entry.stored, entry.size}, 0, entry.size));
  const Blob frame = TRY(zstd_frame({&image, 1}, {.level = level, .on_every_core = true}));
  if (frame.bytes.size() > UINT32_MAX) return Pieces();
  header.flags = (header.flags & ~fatbin::kLz4) | fatbin::kZstd;
  header.compressed_size = static_cast<uint32_t>(frame.bytes.size());
  header.stored_size = align_up(frame.bytes.size(), 8);
  header.unpacked_size = image.bytes.size();
  // The frame's memory has room for the worst case, so only a copy is kept.
  return Pieces{blob_holding(header),
                {entry.fatbin_header.after(sizeof header), nullptr},
                Blob::copy(frame.bytes),
                blob_of(std::string(header.stored_size - frame.bytes.size(), '\0'))};
}

}  // namespace

Result<Pieces> fatbin_with(Bytes original, std::span<const Entry> entries,
                           std::optional<int> level) {
  auto header = TRY(original.read<fatbin::Header>(0, "the fatbin's header"));
  Pieces pieces = {{}, {original.first(header.header_size).after(sizeof header), nullptr}};
  header.entries_size = 0;
  for (const Entry& entry : entries) {
    const auto fields = TRY(entry.fatbin_header.read<fatbin::EntryHeader>(0, "an entry's header"));
    const Bytes whole = TRY(original.slice(entry.fatbin_header.offset() - original.offset(),
                                           fields.header_size + fields.stored_size, "an entry"));
    Pieces written = {{whole, nullptr}};
    if (level &&
        (entry.compression == Compression::None || entry.compression == Compression::Lz4)) {
      Pieces compressed = TRY(with_zstd(entry, fields, *level));
      if (!compressed.empty() && size_of(compressed) < size_of(written))
        written = std::move(compressed);
    }
    header.entries_size += size_of(written);
    pieces.insert(pieces.end(), written.begin(), written.end());
  }
  pieces.front() = blob_holding(header);
  return pieces;
}

}  // namespace gpubin::internal
