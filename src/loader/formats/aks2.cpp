#include "loader/formats/aks2.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

#include "loader/formats/stream_order.h"
#include "loader/vendors/amd/amd.h"
#include "loader/vendors/amd/processors.h"

namespace gpubin::internal {
namespace {

constexpr uint32_t kMaxNameSize = 4096;

struct Aks2Header {
  uint32_t magic;
  uint32_t unpacked_size;
  uint32_t count;
  uint32_t directory_size;
};

struct Record {
  uint32_t shared_bytes;
  uint32_t threads;
  uint32_t offset;     // From the end of the directory.
  uint32_t size;       // 0 for a variant that did not compile.
  uint32_t name_size;  // With its NUL.
};

Result<std::vector<Entry>> read_directory(Bytes directory, const Aks2Header& header,
                                          const Stream& stream, const Limits& limits) {
  std::vector<Entry> entries;
  for (uint32_t index = 0; index < header.count; ++index) {
    const auto record = TRY(directory.read<Record>(0, "an entry"));
    const std::string_view name =
        TRY(directory.slice(sizeof record, record.name_size, "an entry's name")).text();
    const uint64_t position = uint64_t{header.directory_size} + record.offset;
    if (record.size != 0) {
      if (position + record.size > stream.unpacked_size) {
        return directory.damaged("entry {} lies outside the {} bytes that the archive unpacks to",
                                 index, stream.unpacked_size);
      }
      TRY(check_image_size(record.size, limits, directory));
      entries.push_back({.label = {{}, ImageKind::CodeObject},
                         .id = std::string(name.substr(0, name.find('\0'))),
                         .compression = Compression::Xz,
                         .stored = stream.bytes,
                         .position = position,
                         .size = record.size,
                         .stream_size = stream.unpacked_size});
    }
    directory = directory.after(sizeof record + record.name_size);
  }
  return entries;
}

// How the name ends: "gfx942", or in early releases a product such as "MI300X". Empty if in
// neither.
std::string_view gpu_in(std::string_view name) {
  for (const std::string_view key : {"-Arch_", "-Gpu-"}) {
    if (const size_t at = name.rfind(key); at != std::string_view::npos)
      return llvm::StringRef(name.substr(at + key.size())).take_while(llvm::isAlnum);
  }
  return {};
}

Result<> add_targets(std::vector<Entry>& entries, const Stream& stream, Unpacker& unpacker) {
  std::map<std::string_view, Target> known;
  for (Entry& entry : entries) {
    const std::string_view gpu = gpu_in(entry.id);
    if (find_amd_processor(gpu)) {
      entry.label.target = AmdTarget{std::string(gpu)};
    } else if (const auto found = known.find(gpu); found != known.end()) {
      entry.label.target = found->second;
    } else {
      const Blob front = TRY(unpacker.unpack(
          stream, entry.position, std::min<uint64_t>(entry.size, sizeof(elf::Elf64_Ehdr))));
      const Result<Identity> identity = identify(front.bytes, Extent::Front);
      if (!identity) return within(fmt::format("{:?}", entry.id), identity.error());
      entry.label.target = identity->target;
      if (!gpu.empty()) known.emplace(gpu, identity->target);
    }
  }
  return {};
}

}  // namespace

// Text may begin with the magic too, but the count has a zero byte.
bool is_aks2(Bytes bytes) {
  return bytes.starts_with("AKS2") &&
         bytes.first(sizeof(Aks2Header)).text().find('\0') != std::string_view::npos;
}

Result<Bundle> read_aks2(Bytes bytes, const Limits& limits) {
  const auto header = TRY(bytes.read<Aks2Header>(0, "the AOTriton archive's header"));
  TRY(check_image_count(header.count, limits, bytes));
  TRY(check_limit(header.unpacked_size, limits.bundle_size, "a bundle's unpacked bytes", bytes));
  if (header.directory_size > header.unpacked_size ||
      header.directory_size > header.count * (sizeof(Record) + kMaxNameSize)) {
    return bytes.damaged("the directory claims {} bytes for {} entries, of {} bytes in all",
                         header.directory_size, header.count, header.unpacked_size);
  }
  const Stream stream{Compression::Xz, bytes.after(sizeof header), header.unpacked_size};
  Unpacker unpacker;
  const Blob directory = TRY(unpacker.unpack(stream, 0, header.directory_size));
  // Most of the stream is never read here, but a file that was cut has lost its last two bytes.
  if (!bytes.text().ends_with("YZ"))
    return bytes.after(bytes.size()).damaged("the compressed stream is cut short");
  Result<std::vector<Entry>> entries = read_directory(directory.bytes, header, stream, limits);
  if (!entries)
    return within(fmt::format("unpacked from offset {:#x}", stream.bytes.offset()),
                  entries.error());
  TRY(put_in_stream_order(*entries, stream.bytes));
  TRY(add_targets(*entries, stream, unpacker));
  return Bundle{{GPUBIN_FORMAT_AKS2}, bytes, *std::move(entries)};
}

}  // namespace gpubin::internal
