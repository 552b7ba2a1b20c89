#include "loader/formats/offload_binary.h"

#include <set>

#include "binary/sharing_budget.h"
#include "loader/formats/payload.h"

namespace gpubin::internal {
namespace {

constexpr uint32_t kMetadataOnly = 1;  // An entry flag of version 2.
constexpr uint64_t kMaxStrings = 1024;
constexpr uint64_t kMaxNameLength = 1024;

// Every offset counts from the magic.
struct OffloadHeader {
  uint32_t magic;
  uint32_t version;
  uint64_t size;
  uint64_t entries_offset;
  uint64_t entries;  // In version 1 the size of the one entry; in version 2 the count.
};

struct OffloadEntry {
  uint16_t image_kind;
  uint16_t offload_kind;
  uint32_t flags;
  uint64_t strings_offset;
  uint64_t string_count;
  uint64_t image_offset;
  uint64_t image_size;
};

// Version 2 adds the value's size.
struct StringRecord {
  uint64_t key_offset;
  uint64_t value_offset;
};

// The value of a key that holds a name, or nothing.
Result<std::string_view> find_name(Bytes binary, const OffloadHeader& header,
                                   const OffloadEntry& entry, std::string_view wanted) {
  const uint64_t stride = sizeof(StringRecord) + (header.version == 1 ? 0 : sizeof(uint64_t));
  const Bytes records =
      TRY(binary.slice_array(entry.strings_offset, entry.string_count, stride, "the string table"));
  if (entry.string_count > kMaxStrings) {
    return records.error(GPUBIN_ERROR_LIMIT, "an entry has {} strings; the limit is {}",
                         entry.string_count, kMaxStrings);
  }
  const auto name_at = [&](uint64_t offset, std::string_view what) {
    return binary.after(offset).first(kMaxNameLength).c_string(0, what);
  };
  for (uint64_t start = 0; start < records.size(); start += stride) {
    const auto record = TRY(records.read<StringRecord>(start, "a string record"));
    if (TRY(name_at(record.key_offset, "a key")) != wanted) continue;
    if (header.version == 1) return name_at(record.value_offset, "a value");
    const auto size = TRY(records.read<uint64_t>(start + sizeof record, "a string record"));
    const std::string_view value = TRY(binary.slice(record.value_offset, size, "a value")).text();
    return value.substr(0, std::min<size_t>(value.find('\0'), kMaxNameLength));
  }
  return std::string_view();
}

Result<std::vector<Entry>> read_entries(Bytes binary, const OffloadHeader& header,
                                        const Limits& limits) {
  const uint64_t count = header.version == 1 ? 1 : header.entries;
  TRY(check_image_count(count, limits, binary));
  const Bytes table = TRY(
      binary.slice_array(header.entries_offset, count, sizeof(OffloadEntry), "the entry table"));

  std::vector<Entry> entries;
  SharingBudget budget(binary, "the images");
  for (uint64_t start = 0; start < table.size(); start += sizeof(OffloadEntry)) {
    const auto entry = TRY(table.read<OffloadEntry>(start, "an entry"));
    if (entry.image_size == 0 || (header.version == 2 && (entry.flags & kMetadataOnly) != 0))
      continue;
    const std::string_view triple = TRY(find_name(binary, header, entry, "triple"));
    const std::string_view arch = TRY(find_name(binary, header, entry, "arch"));
    const Bytes payload = TRY(binary.slice(entry.image_offset, entry.image_size, "the image"));
    TRY(budget.spend(payload.size()));
    TRY(add_payload(entries, fmt::format("{}-{}", triple, arch), payload, limits));
  }
  return entries;
}

Result<Bundle> read_one(Bytes bytes, const Limits& limits) {
  const auto header = TRY(bytes.read<OffloadHeader>(0, "the offload binary's header"));
  if (header.version < 1 || header.version > 2) {
    return bytes.error(GPUBIN_ERROR_UNSUPPORTED,
                       "offload binary version {} is unknown; gpubin reads 1 and 2",
                       header.version);
  }
  if (header.size < sizeof header) {
    return bytes.damaged("the offload binary is smaller than its own header");
  }
  const Bytes extent = TRY(bytes.slice(0, header.size, "the offload binary"));
  return make_bundle({GPUBIN_FORMAT_OFFLOAD_BINARY, header.version}, extent,
                     read_entries(extent, header, limits));
}

// Two images for one target are not alternatives: they are from different translation units.
bool can_join(const Bundle& bundle, const std::set<Target>& targets, const Bundle& next,
              const Limits& limits) {
  if (bundle.error || next.error) return false;
  if (bundle.entries.size() + next.entries.size() > limits.images) return false;
  return std::ranges::none_of(
      next.entries, [&](const Entry& entry) { return targets.contains(entry.label.target); });
}

}  // namespace

Result<Bundle> read_offload_binaries(Bytes bytes, const Limits& limits) {
  Bundle bundle = TRY(read_one(bytes, limits));
  std::set<Target> targets;
  for (size_t known = 0;;) {
    const Bytes rest = bytes.after(bundle.extent.size());
    if (!rest.starts_with(kOffloadBinaryMagic)) return bundle;
    for (; known < bundle.entries.size(); ++known)
      targets.insert(bundle.entries[known].label.target);
    // One that cannot join is read again, as the start of the next bundle.
    Result<Bundle> next = read_one(rest, limits);
    if (!next || !can_join(bundle, targets, *next, limits)) return bundle;
    std::ranges::move(next->entries, std::back_inserter(bundle.entries));
    bundle.extent = bytes.first(bundle.extent.size() + next->extent.size());
  }
}

}  // namespace gpubin::internal
