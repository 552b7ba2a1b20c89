#include "loader/formats/containers.h"

#include <array>

#include "loader/formats/clang_bundle.h"
#include "loader/formats/compressed_bundle.h"
#include "loader/formats/fatbin.h"
#include "loader/formats/offload_binary.h"
#include "loader/formats/unreadable.h"

namespace gpubin::internal {
namespace {

struct Container {
  std::string_view magic;
  Result<Bundle> (*read)(Bytes, const Limits&, HeaderReader&, std::span<const Entry> earlier);
};

// For a reader that looks at more than headers.
template <Result<Bundle> (*Read)(Bytes, const Limits&)>
Result<Bundle> in_place(Bytes bytes, const Limits& limits, HeaderReader& /*headers*/,
                        std::span<const Entry> /*earlier*/) {
  return Read(bytes, limits);
}

Result<Bundle> read_fatbin_container(Bytes bytes, const Limits& limits, HeaderReader& headers,
                                     std::span<const Entry> /*earlier*/) {
  return read_fatbin(bytes, limits, headers);
}

constexpr std::array kContainers = {
    Container{kClangBundleMagic, read_clang_bundle},
    Container{kCompressedBundleMagic, in_place<read_compressed_bundle>},
    Container{kOffloadBinaryMagic, in_place<read_offload_binaries>},
    Container{kFatbinMagic, read_fatbin_container},
};

// So that a file cut inside its magic counts as damaged too, a shorter input need only agree as far
// as it goes, from 4 bytes on.
const Container* container_at(Bytes bytes) {
  for (const Container& container : kContainers) {
    if (bytes.size() >= 4 &&
        container.magic.starts_with(bytes.first(container.magic.size()).text())) {
      return &container;
    }
  }
  return nullptr;
}

Result<Bundle> read_container(Bytes bytes, const Limits& limits, HeaderReader& headers,
                              std::span<const Entry> earlier = {}) {
  if (const Container* container = container_at(headers.first(bytes, kClangBundleMagic.size())))
    return container->read(bytes, limits, headers, earlier);
  TRY(refuse_unreadable_file(bytes));
  return bytes.damaged("no known container starts here");
}

}  // namespace

bool is_container(Bytes bytes) { return container_at(bytes) != nullptr; }

Result<Bundle> read_container(Bytes bytes, const Limits& limits) {
  HeaderReader headers;
  return read_container(bytes, limits, headers);
}

// Zeros may lie between them. We step by their recorded sizes and never search for a magic, since
// one can occur inside an image.
std::vector<Bundle> read_containers(Bytes bytes, const Limits& limits, HeaderReader headers) {
  std::vector<Bundle> bundles;
  for (Bytes rest = headers.skip_zeros(bytes); !rest.empty();
       rest = headers.skip_zeros(rest.after(bundles.back().extent.size()))) {
    Result<Bundle> bundle = check_bundle_count(bundles.size() + 1, limits, rest).and_then([&] {
      return read_container(rest, limits, headers,
                            bundles.empty() ? std::span<const Entry>() : bundles.back().entries);
    });
    bundles.push_back(bundle ? *std::move(bundle) : unreadable_bundle(rest, bundle.error()));
  }
  return bundles;
}

}  // namespace gpubin::internal
