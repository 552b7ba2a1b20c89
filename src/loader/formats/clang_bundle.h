// Clang's binary offload bundle:
//
//   "__CLANG_OFFLOAD_BUNDLE__", u64 count, count * {u64 offset, u64 size, u64 ID length, ID},
//   images
//
// Offsets count from the magic. There is no total size: the bundle ends with its last image.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "binary/header_reader.h"
#include "loader/formats/bundle.h"

namespace gpubin::internal {

inline constexpr std::string_view kClangBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
inline constexpr uint64_t kMaxIdLength = 1024;

// An entry of a clang bundle of any form, as it is written. An empty one is a placeholder.
struct BundleItem {
  std::string id;
  uint64_t position;
  uint64_t size;
};

// For the sake of compressed bundles, the table can be read from a stream. `next` gives its next
// `size` bytes, which need last only until the next call.
using NextBytes = std::function<Result<Bytes>(uint64_t size)>;
Result<std::vector<BundleItem>> read_bundle_table(const NextBytes& next, const Limits& limits);

struct BundleTable {
  std::vector<BundleItem> items;  // Each lies inside the bundle.
  uint64_t size;                  // Of the whole bundle.
};
Result<BundleTable> read_bundle_table(Bytes bytes, const Limits& limits, HeaderReader& headers);

// The images of items that lie in `bytes`, without the placeholders. `earlier` is as for
// add_payload().
Result<std::vector<Entry>> entries_of(std::span<const BundleItem> items, Bytes bytes,
                                      const Limits& limits, std::span<const Entry> earlier = {});

Result<Bundle> read_clang_bundle(Bytes bytes, const Limits& limits, HeaderReader& headers,
                                 std::span<const Entry> earlier);

}  // namespace gpubin::internal
