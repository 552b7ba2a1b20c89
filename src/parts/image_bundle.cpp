#include "parts/image_bundle.h"

#include "loader/formats/writers.h"

namespace gpubin::app {

std::string_view bytes_of(const Image& image) {
  const gpubin_image_info info = image.info();
  return {static_cast<const char*>(info.data), info.size};
}

std::string bundle_of(std::span<const Image> images) {
  // Clang aligns HIP's images so, and HIP reads this much of a bundle, however short its table is.
  constexpr uint32_t kAlignment = 4096;
  std::vector<internal::BundleId> ids;
  std::vector<internal::Blob> payloads;
  for (const Image& image : images) {
    const gpubin_image_info info = image.info();
    const char* kind = info.kind_id == GPUBIN_KIND_SPIRV ? "hip-spirv64" : "hipv4-amdgcn";
    ids.emplace_back().spelling = fmt::format("{}-amd-amdhsa--{}", kind, info.target);
    payloads.push_back({internal::Bytes(info.data, info.size), nullptr});
  }
  const internal::Pieces pieces = internal::binary_bundle(ids, payloads, kAlignment);
  std::string bundle;
  bundle.reserve(internal::size_of(pieces));
  for (const internal::Blob& piece : pieces) bundle += piece.bytes.text();
  return bundle;
}

}  // namespace gpubin::app
