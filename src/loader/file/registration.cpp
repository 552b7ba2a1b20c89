#include "loader/file/registration.h"

#include <map>

#include "base/text.h"
#include "base/wrapper_magics.h"
#include "loader/file/cuda_wrappers.h"
#include "loader/formats/containers.h"
#include "loader/targets/image.h"

namespace gpubin::internal {
namespace {

struct Wrapper {
  uint32_t magic;
  uint32_t version;
  uint64_t container;
};

struct OpenMpDescriptor {
  uint32_t image_count;
  uint64_t images;
};

struct OpenMpImage {
  uint64_t start;
  uint64_t end;
  std::array<uint64_t, 2> entries;
};

Result<Bundle> read_descriptor(const LoadedObject& object, Bytes bytes, const Limits& limits) {
  const auto descriptor = TRY(bytes.read<OpenMpDescriptor>(0, "the descriptor"));
  const Bytes images = object.memory_at(descriptor.images);
  if (images.empty() || descriptor.image_count == 0 || descriptor.image_count > limits.images) {
    return bytes.error(GPUBIN_ERROR_INVALID_ARGUMENT,
                       "this is neither HIP's or CUDA's wrapper nor OpenMP's descriptor");
  }
  Bundle bundle{{GPUBIN_FORMAT_OPENMP_DESCRIPTOR}, bytes.first(sizeof descriptor)};
  for (uint64_t index = 0; index < descriptor.image_count; ++index) {
    const auto range =
        TRY(images.read<OpenMpImage>(index * sizeof(OpenMpImage), "an image's record"));
    const Bytes image =
        TRY(object.memory_at(range.start).slice(0, range.end - range.start, "an image"));
    // Clang 15 and 16 point to the OffloadBinary, and the others to the image in it.
    if (!is_container(image)) {
      Identity identity = TRY(identify(image, Extent::Whole));
      bundle.entries.push_back(
          {.label = std::move(identity), .stored = image, .size = image.size()});
      continue;
    }
    Bundle inner = TRY(read_container(image, limits));
    if (inner.error) return Failure(*inner.error);
    std::ranges::move(inner.entries, std::back_inserter(bundle.entries));
  }
  return bundle;
}

}  // namespace

Result<Bundle> read_registered(const LoadedObject& object, uint64_t address, const Limits& limits) {
  const Bytes bytes = object.memory_at(address);
  if (bytes.starts_with("HIPK")) {
    return bytes.error(GPUBIN_ERROR_UNSUPPORTED,
                       "this wrapper's code is in a kpack archive; open its library by address");
  }
  if (!is_wrapper_magic(bytes.read<uint32_t>(0, "").value_or(0)))
    return read_descriptor(object, bytes, limits);
  const Bytes container = object.memory_at(TRY(bytes.read<Wrapper>(0, "the wrapper")).container);
  if (container.empty()) return bytes.damaged("the wrapper points outside its library");
  return read_container(container, limits);
}

std::vector<Bundle> find_wrapped_bundles(const LoadedObject& object, const Limits& limits) {
  // With -fgpu-rdc, several wrappers share a container. Each has whether a device link made it.
  std::map<uint64_t, bool> containers;
  for (const auto& segment : object.segments) {
    if (segment.p_type != llvm::ELF::PT_LOAD || (segment.p_flags & llvm::ELF::PF_W) == 0) continue;
    const Bytes data = object.memory_at(object.base + segment.p_vaddr).first(segment.p_filesz);
    for (const uint32_t value : {kHipWrapperMagic, kCudaWrapperMagic}) {
      const std::string_view magic = Bytes(&value, sizeof value).text();
      for (size_t at = 0; (at = find_text(data.text(), magic, at)) != std::string_view::npos;
           ++at) {
        const Result<Wrapper> wrapper = data.read<Wrapper>(at, "");
        if (wrapper && is_container(object.memory_at(wrapper->container)))
          containers[wrapper->container] |= data.after(at).starts_with(kLinkedWrapperStart);
      }
    }
  }
  std::vector<Bundle> bundles;
  for (const auto& [address, relinkable] : containers) {
    const Bytes bytes = object.memory_at(address);
    const Result<Bundle> bundle = read_container(bytes, limits);
    bundles.push_back(bundle ? *bundle : unreadable_bundle(bytes, bundle.error()));
    bundles.back().relinkable = relinkable;
  }
  return bundles;
}

}  // namespace gpubin::internal
