#include "contents/split_dwarf.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>

namespace gpubin::app {
namespace {

namespace dwarf = llvm::dwarf;
namespace fs = std::filesystem;

// Damaged debug information is treated as absent, since the image itself is still sound.
void ignore(llvm::Error error) { llvm::consumeError(std::move(error)); }

template <class T>
std::optional<T> optional(llvm::Expected<T> value) {
  return llvm::expectedToOptional(std::move(value));
}

// The context points into the sections, so the two must live equally long.
struct DebugInfo {
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> sections;
  std::unique_ptr<llvm::DWARFContext> context;
};

// Reads the sections directly, because LLVM's ObjectFile can end the process on a damaged file.
// Relocations are therefore not applied, so the file must be either linked or a .dwo.
std::optional<DebugInfo> read_debug_info(llvm::StringRef bytes) {
  if (!bytes.starts_with("\177ELF\2\1")) return std::nullopt;
  const auto file = optional(llvm::object::ELF64LEFile::create(bytes));
  const auto headers = file ? optional(file->sections()) : std::nullopt;
  if (!file || !headers) return std::nullopt;
  DebugInfo info;
  for (const auto& header : *headers) {
    const llvm::StringRef name = optional(file->getSectionName(header)).value_or("");
    const auto data =
        name.starts_with(".debug_") ? optional(file->getSectionContents(header)) : std::nullopt;
    if (data)
      info.sections[name.drop_front()] =
          llvm::MemoryBuffer::getMemBuffer(llvm::toStringRef(*data), "", false);
  }
  if (info.sections.empty()) return std::nullopt;
  info.context = llvm::DWARFContext::create(info.sections, sizeof(uint64_t),
                                            /*isLittleEndian=*/true, ignore, ignore);
  return info;
}

std::optional<uint64_t> id_of(llvm::DWARFUnit& unit) {
  ignore(unit.tryExtractDIEsIfNeeded(/*CUDieOnly=*/true));
  return unit.getDWOId();
}

bool has_unit(llvm::StringRef bytes, uint64_t id) {
  const std::optional<DebugInfo> info = read_debug_info(bytes);
  return info && llvm::any_of(info->context->dwo_compile_units(),
                              [&](const auto& unit) { return id_of(*unit) == id; });
}

Dwo find_dwo(const fs::path& recorded_folder, const fs::path& name, uint64_t id,
             const fs::path& holder) {
  Dwo dwo{(recorded_folder / name).lexically_normal(), Dwo::State::Missing, id, {}};
  for (const fs::path& path :
       {fs::path(dwo.path), holder.parent_path() / name, holder.parent_path() / name.filename()}) {
    if (std::error_code ignored; !fs::is_regular_file(path, ignored)) continue;
    const auto contents = llvm::MemoryBuffer::getFile(path.string(), /*IsText=*/false,
                                                      /*RequiresNullTerminator=*/false);
    if (!contents) continue;
    if (has_unit((*contents)->getBuffer(), id))
      return {path, Dwo::State::Found, id, (*contents)->getBuffer().str()};
    dwo = {path, Dwo::State::Stale, id, {}};
  }
  return dwo;
}

}  // namespace

const char* to_string(Dwo::State state) {
  if (state == Dwo::State::Found) return "found";
  return state == Dwo::State::Missing ? "missing" : "stale";
}

std::vector<Dwo> find_dwos(const Image& image, const std::string& holder) {
  const gpubin_image_info image_info = image.info();
  if (image_info.need != GPUBIN_NEED_NOTHING) return {};
  const std::optional<DebugInfo> info =
      read_debug_info({static_cast<const char*>(image_info.data), image_info.size});
  if (!info) return {};
  std::vector<Dwo> dwos;
  for (const auto& unit : info->context->compile_units()) {
    const std::optional<uint64_t> id = id_of(*unit);
    if (!id) continue;
    const llvm::DWARFDie root = unit->getUnitDIE();
    const llvm::StringRef name =
        dwarf::toStringRef(root.find({dwarf::DW_AT_dwo_name, dwarf::DW_AT_GNU_dwo_name}));
    if (!name.empty())
      dwos.push_back(find_dwo(dwarf::toStringRef(root.find(dwarf::DW_AT_comp_dir)).str(),
                              name.str(), *id, holder));
  }
  return dwos;
}

}  // namespace gpubin::app
