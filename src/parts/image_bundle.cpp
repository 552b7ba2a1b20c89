#include "parts/image_bundle.h"

#include <array>

#include "base/bytes.h"
#include "machines/present_gpus.h"

namespace gpubin::app {
namespace {

// Clang aligns HIP's images so, and HIP reads this much of a bundle, however short its table is.
constexpr uint64_t kAlignment = 4096;

std::string id_of(const Image& image) {
  const gpubin_image_info info = image.info();
  const std::string target = info.target;
  if (info.kind_id == GPUBIN_KIND_SPIRV) return "hip-spirv64-amd-amdhsa--" + target;
  return backend_for(target) == kAmdBackend ? "hipv4-amdgcn-amd-amdhsa--" + target
                                            : "openmp-nvptx64-nvidia-cuda--" + target;
}

void append_number(std::string& bytes, uint64_t number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

}  // namespace

std::string_view bytes_of(const Image& image) {
  const gpubin_image_info info = image.info();
  return {static_cast<const char*>(info.data), info.size};
}

std::string bundle_of(std::span<const Image> images) {
  std::string bundle = "__CLANG_OFFLOAD_BUNDLE__";
  append_number(bundle, images.size());
  uint64_t end = bundle.size();
  for (const Image& image : images) end += (3 * sizeof(uint64_t)) + id_of(image).size();

  for (const Image& image : images) {
    const std::string id = id_of(image);
    const uint64_t start = internal::align_up(end, kAlignment);
    for (const uint64_t number : {start, bytes_of(image).size(), id.size()})
      append_number(bundle, number);
    bundle += id;
    end = start + bytes_of(image).size();
  }
  bundle.reserve(end);
  for (const Image& image : images) {
    bundle.resize(internal::align_up(bundle.size(), kAlignment));
    bundle += bytes_of(image);
  }
  return bundle;
}

bool outranks(const Image& challenger, const Image& holder, Device gpu) {
  // An image that the runtime has yet to compile ranks after any that is ready.
  if (holder.info().need != GPUBIN_NEED_NOTHING) return true;
  const std::string both = bundle_of(std::array{holder, challenger});
  return Selection(File::borrow(both.data(), both.size()), gpu).candidate(0, 0).image == 1;
}

}  // namespace gpubin::app
