#include "commands/extract/image_names.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>

#include "base/text.h"

namespace gpubin::app {
namespace {

// Three parts must fit in the 255 bytes of a file name.
constexpr size_t kMaxPart = 64;

std::string safe_name_part(std::string_view text) {
  std::string part(text.substr(0, kMaxPart));
  std::ranges::replace_if(
      part, [](char c) { return !llvm::isAlnum(c) && c != '+' && c != '-'; }, '_');
  if (part.empty() || part.front() == '-' || part.front() == '+') part.insert(0, "_");
  return part;
}

// libx.so.1 gives libx.
std::string stem_of(std::string_view path) {
  path.remove_prefix(path.find_last_of("/\\") + 1);
  return safe_name_part(path.substr(0, path.find('.')));
}

}  // namespace

std::vector<std::string> image_stems(const File& file, size_t bundle) {
  const gpubin_bundle_info info = file.bundle(bundle);
  std::string prefix = fmt::format("{}-{}-", stem_of(file.info().name), bundle);
  if (*info.member != '\0') prefix += stem_of(info.member) + "-";

  std::vector<std::string> stems;
  std::map<std::string, size_t> uses;
  for (size_t image = 0; image < info.image_count; ++image) {
    // Windows takes names that differ only in case for the same file, so lower case is used.
    const std::string target =
        internal::lower_case(safe_name_part(file.label(bundle, image).target));
    const size_t use = ++uses[target];
    stems.push_back(use == 1 ? prefix + target : fmt::format("{}{}.{}", prefix, target, use));
  }
  return stems;
}

std::string_view extension_of(const Image& image) {
  const gpubin_image_info info = image.info();
  const bool is_object = info.need == GPUBIN_NEED_LINKING;
  switch (info.kind_id) {
    case GPUBIN_KIND_CODE_OBJECT: return is_object ? ".o" : ".hsaco";
    case GPUBIN_KIND_HOST_ELF: return is_object ? ".o" : ".so";
    case GPUBIN_KIND_CUBIN: return ".cubin";
    case GPUBIN_KIND_PTX: return ".ptx";
    case GPUBIN_KIND_BITCODE: return ".bc";
    case GPUBIN_KIND_SPIRV: return ".spv";
    case GPUBIN_KIND_LTO_IR: return ".fatbin";
    case GPUBIN_KIND_TILE_IR: return ".tileirbc";
    case GPUBIN_KIND_OPTIX_IR: return ".optixir";
    case GPUBIN_KIND_TEXT: return ".txt";
    case GPUBIN_KIND_SPLIT_DWARF: return ".dwo";
    case GPUBIN_KIND_UNKNOWN: break;
  }
  return ".bin";
}

}  // namespace gpubin::app
