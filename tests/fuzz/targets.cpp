#include "fuzz/targets.h"

#include <array>
#include <cstdlib>

#include "binary/elf.h"
#include "binary/host_sections.h"
#include "loader/formats/aks2.h"
#include "loader/formats/archive.h"
#include "loader/formats/compressed_bundle.h"
#include "loader/formats/fatbin.h"
#include "loader/formats/kpack.h"
#include "loader/formats/offload_binary.h"
#include "loader/formats/text_bundle.h"
#include "loader/selection/explanation.h"
#include "loader/targets/bitcode.h"
#include "loader/targets/described_device.h"
#include "loader/vendors/nvidia/compiler_input.h"
#include "loader/vendors/nvidia/ptx.h"

namespace fuzz {
namespace {

using namespace gpubin::internal;

Bytes bytes_of(std::string_view input) { return {input.data(), input.size()}; }

void require(bool condition, std::string_view rule, std::string_view text) {
  if (condition) return;
  fmt::print(stderr, "{}: {:?}\n", rule, text);
  std::abort();
}

template <class T>
bool passes(const Result<T>& result) {
  if (!result) check_message(result.error().message);
  return result.has_value();
}

bool read_entry(const File& file, const Entry& entry, Unpacker& unpacker) {
  const bool sound =
      passes(file.read_bytes(entry, unpacker)) && passes(file.read_names(entry, unpacker));
  const Result<Image> image = file.read_image(entry, unpacker);
  if (image && is_loadable(image->identity.kind)) File::prepare_for_driver(entry, *image);
  return passes(image) && sound;
}

bool read_file(std::string_view input) {
  // Low limits, so that the time goes into parsing and not into unpacking zeros.
  const ReadOptions options{
      {.image_size = 1 << 20, .bundle_size = 4 << 20, .images = 32, .bundles = 64}, /*scan=*/true};
  // A copy of the exact size shows a read past the end. With no path, no other file is opened.
  const auto opened = File::open(Blob::copy(bytes_of(input)), "input", options);
  if (!passes(opened)) return false;
  const File& file = **opened;
  bool sound = !file.bundles().empty();
  Unpacker unpacker;
  for (const Bundle& bundle : file.bundles()) {
    if (bundle.error) check_message(bundle.error->message);
    sound &= !bundle.error;
    for (const Entry& entry : bundle.entries) sound &= read_entry(file, entry, unpacker);
  }
  for (const char* device : {"gfx906:sramecc+:xnack+", "sm_90"})
    check_message(explain(file, select(file, {target_of_label(device)})).text);
  return sound;
}

bool read_target(std::string_view input) {
  check_message("input" + to_string(target_of_label(input)));
  if (const auto device = describe_device(input); !device)
    check_message("input" + device.error().message);
  const auto target = parse_target(input);
  if (target)
    require(parse_target(to_string(*target)) == *target, "a target must read back", input);
  return target.has_value();
}

template <const std::string_view&... Magics>
bool has_magic(std::string_view input) {
  return (input.starts_with(Magics) || ...);
}

template <bool (*Predicate)(Bytes)>
bool is(std::string_view input) {
  return Predicate(bytes_of(input));
}

bool is_gpu_elf(Bytes bytes) {
  const uint16_t machine =
      bytes.read<uint16_t>(offsetof(elf::Elf64_Ehdr, e_machine), "").value_or(0);
  return bytes.starts_with(kElfMagic) && (machine == elf::EM_AMDGPU || machine == elf::EM_CUDA);
}

bool is_host_file(Bytes bytes) {
  return (bytes.starts_with(kElfMagic) && !is_gpu_elf(bytes)) || is_coff(bytes) ||
         is_archive(bytes);
}

// A host file whose images are found through its marks or its pointers.
bool is_offload_program(std::string_view input) {
  constexpr std::array kMarks = {".gnu.offload_", ".nvFatBinSegment", ".tgtimg", "__nv_relfatbin",
                                 "omp_offloading_entries"};
  return is<is_host_file>(input) && std::ranges::any_of(kMarks, [&](const char* mark) {
           return input.find(mark) != std::string_view::npos;
         });
}

constexpr std::string_view kLlvmTextStart = "; ModuleID";
// All that follows this is plain data, which only a scan can read.
constexpr std::string_view kEngineMagic = "ptrt";

bool is_short_text(Bytes bytes) { return bytes.size() <= 200; }

constexpr std::array kTargets = {
    Target{"aks2", is<is_aks2>, read_file},
    Target{"bitcode", is<is_bitcode>, read_file},
    Target{"clang_bundle", has_magic<kClangBundleMagic, kCompressedBundleMagic>, read_file},
    Target{"fatbin", has_magic<kFatbinMagic>, read_file},
    Target{"gpu_elf", is<is_gpu_elf>, read_file},
    Target{"host_file", is<is_host_file>, read_file},
    Target{"kpack", has_magic<kKpackMagic>, read_file},
    Target{"llvm_text", has_magic<kLlvmTextStart>, read_file},
    Target{"nvidia_ir", has_magic<kTileIrMagic, kNvvmMagic>, read_file},
    Target{"offload_binary", has_magic<kOffloadBinaryMagic>, read_file},
    Target{"offload_program", is_offload_program, read_file},
    Target{"ptx", is<is_ptx>, read_file},
    Target{"scan", has_magic<kEngineMagic>, read_file},
    Target{"target_id", is<is_short_text>, read_target},
    Target{"text_bundle", is<is_text_bundle>, read_file},
};

}  // namespace

void check_message(std::string_view text) {
  require(text.starts_with("input"), "a message must name its file", text);
  require(std::ranges::none_of(text, [](char c) { return c != '\n' && c >= 0 && c < ' '; }),
          "a message must be safe in a terminal", text);
}

std::span<const Target> targets() { return kTargets; }

}  // namespace fuzz
