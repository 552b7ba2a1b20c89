#include "loader/formats/clang_bundle.h"

#include "binary/sharing_budget.h"
#include "loader/formats/payload.h"

namespace gpubin::internal {
namespace {

struct Descriptor {
  uint64_t offset;
  uint64_t size;
  uint64_t id_length;
};

}  // namespace

Result<std::vector<BundleItem>> read_bundle_table(const NextBytes& next, const Limits& limits) {
  TRY(next(kClangBundleMagic.size()));
  const Bytes count_field = TRY(next(sizeof(uint64_t)));
  const auto count = TRY(count_field.read<uint64_t>(0, "the entry count"));
  TRY(check_image_count(count, limits, count_field));

  std::vector<BundleItem> items;
  items.reserve(std::min<uint64_t>(count, 16));
  for (uint64_t i = 0; i < count; ++i) {
    const Bytes fields = TRY(next(sizeof(Descriptor)));
    const auto descriptor = TRY(fields.read<Descriptor>(0, "an entry"));
    if (descriptor.id_length > kMaxIdLength) {
      return fields.damaged("entry {} claims an ID of {} bytes", i, descriptor.id_length);
    }
    const std::string_view id = TRY(next(descriptor.id_length)).text();
    // Some producers count a closing NUL.
    items.push_back({std::string(id.substr(0, id.find('\0'))),
                     descriptor.size == 0 ? 0 : descriptor.offset, descriptor.size});
  }
  return items;
}

Result<BundleTable> read_bundle_table(Bytes bytes, const Limits& limits, HeaderReader& headers) {
  uint64_t end = 0;
  const auto next = [&](uint64_t size) {
    return bytes.slice(std::exchange(end, end + size), size, "the bundle's table")
        .map([&](Bytes part) { return headers.first(part, size); });
  };
  std::vector<BundleItem> items = TRY(read_bundle_table(next, limits));
  for (const BundleItem& item : items) {
    const Result<Bytes> payload = bytes.slice(item.position, item.size, "the image");
    if (!payload) return within(to_string(target_of_label(item.id)), payload.error());
    end = std::max(end, item.position + item.size);
  }
  SharingBudget budget(bytes.first(end), "the images");
  for (const BundleItem& item : items) TRY(budget.spend(item.size));
  return BundleTable{std::move(items), end};
}

Result<std::vector<Entry>> entries_of(std::span<const BundleItem> items, Bytes bytes,
                                      const Limits& limits, std::span<const Entry> earlier) {
  std::vector<Entry> entries;
  entries.reserve(items.size());
  for (const BundleItem& item : items) {
    if (item.size != 0)
      TRY(add_payload(entries, item.id, bytes.after(item.position).first(item.size), limits,
                      earlier));
  }
  return entries;
}

Result<Bundle> read_clang_bundle(Bytes bytes, const Limits& limits, HeaderReader& headers,
                                 std::span<const Entry> earlier) {
  const BundleTable table = TRY(read_bundle_table(bytes, limits, headers));
  return make_bundle({GPUBIN_FORMAT_CLANG_BUNDLE}, bytes.first(table.size),
                     entries_of(table.items, bytes, limits, earlier));
}

}  // namespace gpubin::internal
