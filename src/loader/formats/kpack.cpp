#include "loader/formats/kpack.h"

#include "binary/msgpack.h"

namespace gpubin::internal {
namespace {

struct KpackHeader {
  uint32_t magic;
  uint32_t version;
  uint64_t table_offset;
};

// Keys come in any order, so an entry's `position` holds its ordinal until all is read.
struct Table {
  std::vector<Bundle> bundles;
  std::vector<Bytes> blobs;
  std::string scheme = "none";
  uint64_t zstd_offset = 0;
  uint64_t zstd_size = 0;
};

Result<> read_bundle(MsgPack& in, Bundle& bundle, const Limits& limits) {
  return in.map([&](std::string_view id) -> Result<> {
    TRY(check_image_count(bundle.entries.size() + 1, limits, in.place()));
    Entry& entry =
        bundle.entries.emplace_back(Entry{.label = {target_of_label(id)}, .id = std::string(id)});
    return in.map([&](std::string_view key) {
      if (key == "ordinal") return in.read(entry.position);
      return key == "original_size" ? in.read(entry.size) : in.skip();
    });
  });
}

Result<Bytes> read_blob(MsgPack& in, Bytes archive) {
  uint64_t offset = 0;
  uint64_t size = 0;
  TRY(in.map([&](std::string_view key) {
    if (key == "offset") return in.read(offset);
    return key == "size" ? in.read(size) : in.skip();
  }));
  return archive.slice(offset, size, "a blob");
}

Result<Table> read_table(Bytes bytes, const KpackHeader& header, const Limits& limits) {
  Table table;
  TRY(bytes.slice(header.table_offset, 1, "the kpack table"));
  MsgPack in(bytes.after(header.table_offset), "the kpack table");
  const auto add_bundle = [&](std::string_view name) -> Result<> {
    TRY(check_bundle_count(table.bundles.size() + 1, limits, in.place()));
    table.bundles.push_back({.format = {GPUBIN_FORMAT_KPACK, header.version},
                             .extent = bytes,
                             .member = std::string(name)});
    return read_bundle(in, table.bundles.back(), limits);
  };
  const auto add_blob = [&] {
    return read_blob(in, bytes).map([&](Bytes blob) { table.blobs.push_back(blob); });
  };
  TRY(in.map([&](std::string_view key) {
    if (key == "toc") return in.map(add_bundle);
    if (key == "blobs") return in.array(add_blob);
    if (key == "compression_scheme") return in.read(table.scheme);
    if (key == "zstd_offset") return in.read(table.zstd_offset);
    return key == "zstd_size" ? in.read(table.zstd_size) : in.skip();
  }));
  return table;
}

Result<std::vector<Bytes>> read_frames(Bytes data) {
  std::vector<Bytes> frames;
  const auto count = TRY(data.read<uint32_t>(0, "the count of frames"));
  for (Bytes rest = data.after(4); frames.size() < count;
       rest = rest.after(4 + frames.back().size())) {
    frames.push_back(TRY(rest.slice(4, TRY(rest.read<uint32_t>(0, "a frame's size")), "a frame")));
  }
  return frames;
}

}  // namespace

Result<std::vector<Bundle>> read_kpack(Bytes bytes, const Limits& limits) {
  const auto header = TRY(bytes.read<KpackHeader>(0, "the kpack header"));
  if (header.version != 1)
    return bytes.error(GPUBIN_ERROR_UNSUPPORTED, "kpack version {} is unknown; gpubin reads 1",
                       header.version);
  Table table = TRY(read_table(bytes, header, limits));
  const bool compressed = table.scheme == "zstd-per-kernel";
  if (!compressed && table.scheme != "none") {
    return bytes.error(GPUBIN_ERROR_UNSUPPORTED, "the kpack compression scheme {:?} is unknown",
                       table.scheme);
  }
  if (compressed)
    table.blobs =
        TRY(read_frames(TRY(bytes.slice(table.zstd_offset, table.zstd_size, "the kpack data"))));

  for (Bundle& bundle : table.bundles) {
    for (Entry& entry : bundle.entries) {
      const uint64_t ordinal = std::exchange(entry.position, 0);
      if (ordinal >= table.blobs.size()) {
        return bytes.after(header.table_offset)
            .damaged("{:?} names image {} of {}", bundle.member, ordinal, table.blobs.size());
      }
      entry.stored = table.blobs[ordinal];
      entry.compression = compressed ? Compression::Zstd : Compression::None;
      if (!compressed) entry.size = entry.stored.size();
      TRY(check_image_size(entry.size, limits, entry.stored));
    }
  }
  return std::move(table.bundles);
}

}  // namespace gpubin::internal
