#include "loader/targets/image.h"

#include <unordered_set>

#include "binary/elf.h"
#include "loader/targets/bitcode.h"
#include "loader/targets/llvm_text.h"
#include "loader/targets/vendor.h"

namespace gpubin::internal {
namespace {

// NVIDIA stops at 32 KiB. AMD has no limit of its own, but a launcher must allocate the block.
constexpr uint32_t kMaxArgumentBytes = 1 << 20;

Result<Identity> identify_elf(Bytes bytes, Extent extent) {
  const elf::Elf64_Ehdr header = TRY(read_elf_header(bytes));
  std::optional<Elf> whole;
  if (extent == Extent::Whole) whole = TRY(Elf::open(bytes));
  const Vendor* vendor = gpu_vendor_of(header.e_machine);
  return (vendor ? *vendor : cpu_vendor()).identify_elf(header, bytes, whole ? &*whole : nullptr);
}

Result<Identity> identify_bitcode(Bytes bytes, Extent extent) {
  const Result<Bitcode> bitcode = read_bitcode(bytes);
  if (!bitcode && extent == Extent::Whole) return Failure(bitcode.error());
  return Identity{bitcode ? bitcode->target : Target(), ImageKind::Bitcode};
}

Result<Identity> identify_spirv(Bytes bytes) {
  const auto header = TRY(bytes.read<std::array<uint32_t, 5>>(0, "the SPIR-V header"));
  return Identity{unknown_target("spirv"), ImageKind::Spirv,
                  ((header[1] >> 16 & 0xFF) * 100) + (header[1] >> 8 & 0xFF)};
}

// Hand-written AMD kernels have padding arguments that end past the size that they state, and HIP
// runs them all the same.
Result<> make_room_for_parameters(KernelInfo& kernel, Bytes place) {
  uint64_t size = kernel.argument_bytes;
  for (const auto* list : {&kernel.parameters, &kernel.hidden_parameters}) {
    for (const Parameter& parameter : *list)
      size = std::max(size, uint64_t{parameter.offset} + parameter.size);
  }
  kernel.argument_bytes = static_cast<uint32_t>(std::min<uint64_t>(size, UINT32_MAX));
  return check_parameters(kernel, place);
}

// `reader` is null if the kernel is more than an outline already.
Result<> finish_kernel(const KernelReader* reader, size_t index, KernelInfo& kernel, Bytes place) {
  if (reader) TRY(reader->read_details(index, kernel));
  return make_room_for_parameters(kernel, place);
}

// A region has variables that tell the runtime how to launch it.
void mark_openmp_regions(Contents& contents) {
  std::unordered_set<std::string_view> regions;
  for (const VariableInfo& variable : contents.variables) {
    const std::string_view name = variable.name;
    if (name.ends_with(kRegionEnvironmentSuffix))
      regions.insert(name.substr(0, name.size() - kRegionEnvironmentSuffix.size()));
    if (name.starts_with("__omp_offloading_") && name.ends_with(kRegionModeSuffix))
      regions.insert(name.substr(0, name.size() - kRegionModeSuffix.size()));
  }
  if (regions.empty()) return;
  for (KernelInfo& kernel : contents.kernels) {
    if (!regions.contains(kernel.name)) continue;
    kernel.is_openmp_region = true;
    kernel.needs |= GPUBIN_CAN_RUN_OPENMP;
  }
}

}  // namespace

Result<Identity> identify(Bytes bytes, Extent extent) {
  if (bytes.starts_with(kElfMagic)) return identify_elf(bytes, extent);
  if (is_bitcode(bytes)) return identify_bitcode(bytes, extent);
  if (bytes.starts_with("\x03\x02\x23\x07")) return identify_spirv(bytes);
  for (const Vendor* vendor : vendors()) {
    Result<Identity> identity = vendor->identify_other(bytes);
    if (!identity || identity->kind != ImageKind::Unknown) return identity;
  }
  return identify_llvm_text(bytes);
}

Result<Names> read_names(Bytes bytes, const Identity& image) {
  if (!is_loadable(image.kind)) return Names();
  return image.target.vendor->read_names(bytes, image.kind);
}

Result<Contents> read_contents(Bytes bytes, const Identity& image, Depth depth) {
  if (!is_loadable(image.kind)) return Contents();
  Contents contents = TRY(image.target.vendor->read_contents(bytes, image.kind));
  if (depth == Depth::Full || !contents.kernel_reader) {
    const std::shared_ptr<KernelReader> reader = std::move(contents.kernel_reader);
    for (size_t i = 0; i < contents.kernels.size(); ++i)
      TRY(finish_kernel(reader.get(), i, contents.kernels[i], bytes));
  }
  if (is_gpu(image.target)) mark_openmp_regions(contents);
  return contents;
}

Result<KernelInfo> read_for_launch(Bytes bytes, const Identity& image, const Contents& contents,
                                   size_t index) {
  KernelInfo kernel = contents.kernels[index];
  if (KernelReader* reader = contents.kernel_reader.get()) {
    TRY(finish_kernel(reader, index, kernel, bytes));
    TRY(reader->examine_code(index, image.target, kernel));
  }
  return kernel;
}

Result<> check_parameters(const KernelInfo& kernel, Bytes place) {
  if (kernel.argument_bytes > kMaxArgumentBytes) {
    return place.error(GPUBIN_ERROR_LIMIT,
                       "kernel {:?} takes {} bytes of arguments; the limit is {}", kernel.name,
                       kernel.argument_bytes, kMaxArgumentBytes);
  }
  for (const auto* list : {&kernel.parameters, &kernel.hidden_parameters}) {
    for (const Parameter& parameter : *list) {
      if (uint64_t{parameter.offset} + parameter.size > kernel.argument_bytes) {
        return place.damaged("kernel {:?} has a parameter outside its {} bytes of arguments",
                             kernel.name, kernel.argument_bytes);
      }
    }
  }
  return {};
}

}  // namespace gpubin::internal
