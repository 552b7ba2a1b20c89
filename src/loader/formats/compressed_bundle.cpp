#include "loader/formats/compressed_bundle.h"

#include "loader/formats/stream_order.h"
#include "loader/formats/text_bundle.h"

namespace gpubin::internal {
namespace {

constexpr std::string_view kWhat = "the compressed bundle's header";
constexpr uint64_t kHashSize = 8;

// Without a total size, the only sure way to the end is to decode: the magic can occur in a stream.
Result<uint64_t> measure(const Stream& stream) {
  const std::unique_ptr<Inflater> inflater = Inflater::create(stream);
  TRY(inflater->skip(stream.unpacked_size));
  return inflater->finish();
}

Result<CompressedTable> read_text_table(const CompressedBundle& bundle, const Limits& limits) {
  const auto unpack = [&](uint64_t size) { return Unpacker().unpack(bundle.stream, 0, size); };
  if (!is_text_bundle(TRY(unpack(std::min<uint64_t>(bundle.stream.unpacked_size, 256))).bytes)) {
    return bundle.stream.bytes.error(GPUBIN_ERROR_UNSUPPORTED,
                                     "the stream holds neither a binary nor a text bundle");
  }
  TRY(check_image_size(bundle.stream.unpacked_size, limits, bundle.stream.bytes));
  Result<std::vector<BundleItem>> items =
      read_text_table(TRY(unpack(bundle.stream.unpacked_size)).bytes, limits);
  if (!items)
    return within(fmt::format("unpacked from offset {:#x}", bundle.stream.bytes.offset()),
                  items.error());
  return CompressedTable{*std::move(items), true};
}

Result<std::vector<Entry>> read_entries(const CompressedBundle& bundle, const Limits& limits) {
  CompressedTable table = TRY(read_compressed_table(bundle, limits));
  TRY(put_in_stream_order(table.items, bundle.stream.bytes));
  std::vector<Entry> entries;
  for (BundleItem& item : table.items) {
    if (item.size == 0) continue;
    TRY(check_image_size(item.size, limits, bundle.stream.bytes));
    entries.push_back(
        {.label = {target_of_label(item.id), table.is_text ? ImageKind::Text : ImageKind::Unstated},
         .id = std::move(item.id),
         .compression = bundle.stream.compression,
         .stored = bundle.stream.bytes,
         .position = item.position,
         .size = item.size,
         .stream_size = bundle.stream.unpacked_size});
  }
  return entries;
}

}  // namespace

Result<CompressedBundle> read_compressed_header(Bytes bytes, const Limits& limits) {
  const auto version = TRY(bytes.read<uint16_t>(4, kWhat));
  const auto codec = TRY(bytes.read<uint16_t>(6, kWhat));
  if (version < 1 || version > 3) {
    return bytes.error(GPUBIN_ERROR_UNSUPPORTED,
                       "compressed bundle version {} is unknown; gpubin reads 1 to 3", version);
  }
  if (codec > 1) {
    return bytes.error(GPUBIN_ERROR_UNSUPPORTED,
                       "compression method {} is unknown; gpubin reads zlib and zstd", codec);
  }
  const Compression compression = codec == 0 ? Compression::Zlib : Compression::Zstd;

  uint64_t position = 8;
  const auto next_size = [&]() -> Result<uint64_t> {
    if (version == 3) return bytes.read<uint64_t>(std::exchange(position, position + 8), kWhat);
    return bytes.read<uint32_t>(std::exchange(position, position + 4), kWhat);
  };
  uint64_t total_size = version == 1 ? 0 : TRY(next_size());
  const uint64_t unpacked_size = TRY(next_size());
  TRY(check_limit(unpacked_size, limits.bundle_size, "a bundle's unpacked bytes", bytes));

  const uint64_t header_size = position + kHashSize;
  if (version == 1)
    total_size = header_size + TRY(measure({compression, bytes.after(header_size), unpacked_size}));
  if (total_size < header_size)
    return bytes.damaged("the compressed bundle is smaller than its own header");
  const Bytes extent = TRY(bytes.slice(0, total_size, "the compressed bundle"));
  return CompressedBundle{version, extent, {compression, extent.after(header_size), unpacked_size}};
}

Result<CompressedTable> read_compressed_table(const CompressedBundle& bundle,
                                              const Limits& limits) {
  const std::unique_ptr<Inflater> inflater = Inflater::create(bundle.stream);
  std::string piece;
  const auto read = [&](uint64_t size) -> Result<Bytes> {
    piece.resize(size);
    TRY(inflater->read(piece.data(), size));
    return Bytes(piece.data(), size, bundle.stream.bytes.offset());
  };
  const Bytes magic = TRY(read(kClangBundleMagic.size()));
  if (magic.text() != kClangBundleMagic) return read_text_table(bundle, limits);

  bool at_magic = true;
  const auto next = [&](uint64_t size) {
    return std::exchange(at_magic, false) ? magic : read(size);
  };
  std::vector<BundleItem> items = TRY(read_bundle_table(next, limits));
  for (const BundleItem& item : items) {
    if (item.position > bundle.stream.unpacked_size ||
        item.size > bundle.stream.unpacked_size - item.position) {
      return bundle.stream.bytes.damaged(
          "the {} image lies outside the {} bytes that the bundle unpacks to",
          to_string(target_of_label(item.id)), bundle.stream.unpacked_size);
    }
  }
  return CompressedTable{std::move(items), false};
}

Result<Bundle> read_compressed_bundle(Bytes bytes, const Limits& limits) {
  const CompressedBundle bundle = TRY(read_compressed_header(bytes, limits));
  return make_bundle({GPUBIN_FORMAT_COMPRESSED_BUNDLE, bundle.version}, bundle.extent,
                     read_entries(bundle, limits));
}

}  // namespace gpubin::internal
