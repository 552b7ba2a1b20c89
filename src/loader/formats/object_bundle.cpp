#include "loader/formats/object_bundle.h"

#include "base/text.h"
#include "binary/elf.h"

namespace gpubin::internal {

bool is_object(Bytes bytes) { return bytes.starts_with(kElfMagic) || is_coff(bytes); }

std::vector<BundleSection> bundle_sections(std::span<const HostSection> sections) {
  std::vector<BundleSection> entries;
  for (const HostSection& section : sections) {
    std::string_view id = section.name;
    if (consume(id, kClangBundleMagic)) entries.push_back({id, section.data});
  }
  return entries;
}

Result<Bundle> read_object_bundle(std::span<const BundleSection> entries, Bytes file,
                                  const Limits& limits) {
  TRY(check_image_count(entries.size(), limits, file));
  std::vector<BundleItem> items;
  for (const auto& [id, data] : entries) {
    if (!data.empty() && data.text() != kHostPlaceholder)
      items.push_back({std::string(id), data.offset() - file.offset(), data.size()});
  }
  return make_bundle({GPUBIN_FORMAT_OBJECT_BUNDLE}, file, entries_of(items, file, limits));
}

}  // namespace gpubin::internal
