#include "binary/elf_dynamic.h"

namespace gpubin::internal {
namespace {

constexpr uint64_t kMaxNameLength = 4096;
constexpr uint64_t kMaxFolderListSize = 64 << 10;
constexpr uint64_t kMaxEntries = 8192;

template <class Dyn>
DynamicNames read_names(Bytes table, Bytes strings) {
  DynamicNames names;
  for (uint64_t index = 0; index < kMaxEntries; ++index) {
    const Result<Dyn> entry = table.read<Dyn>(index * sizeof(Dyn), "");
    if (!entry || entry->d_tag == elf::DT_NULL) break;
    const auto text = [&](uint64_t longest) {
      return strings.after(entry->d_un.d_val).first(longest).c_string(0, "").value_or("");
    };
    if (entry->d_tag == elf::DT_RPATH) names.rpath = text(kMaxFolderListSize);
    if (entry->d_tag == elf::DT_RUNPATH) names.runpath = text(kMaxFolderListSize);
    if (entry->d_tag == elf::DT_FLAGS_1)
      names.no_default_folders = (entry->d_un.d_val & elf::DF_1_NODEFLIB) != 0;
    if (entry->d_tag != elf::DT_NEEDED && entry->d_tag != elf::DT_SONAME) continue;
    if (const std::string_view name = text(kMaxNameLength); !name.empty())
      (entry->d_tag == elf::DT_SONAME ? names.soname : names.needed.emplace_back()) = name;
  }
  return names;
}

}  // namespace

DynamicNames read_dynamic_names(Bytes table, Bytes strings) {
  return read_names<elf::Elf64_Dyn>(table, strings);
}

DynamicNames read_dynamic_names(const Elf& file) {
  const std::span<const ElfSection> sections = file.sections();
  const auto table = std::ranges::find_if(sections, [](const ElfSection& section) {
    return section.header.sh_type == elf::SHT_DYNAMIC;
  });
  if (table == sections.end() || table->header.sh_link >= sections.size()) return {};
  const Bytes strings = sections[table->header.sh_link].data;
  return file.is_64_bit() ? read_names<elf::Elf64_Dyn>(table->data, strings)
                          : read_names<elf::Elf32_Dyn>(table->data, strings);
}

}  // namespace gpubin::internal
