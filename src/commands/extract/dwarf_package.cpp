// A package of one unit is the .dwo itself and an index: see section 7.3.5 of DWARF 5. LLVM's own
// packager needs a whole code generator.
#include "commands/extract/dwarf_package.h"

#include <llvm/Object/ELF.h>

#include <map>

#include "base/bytes.h"

namespace gpubin::app {
namespace {

using ElfFile = llvm::object::ELF64LEFile;

// Each section that an index has a column for, with the column's number in version 5, and in the
// version 2 that GNU defined for DWARF 4.
struct Column {
  std::string_view section;
  uint32_t standard;
  uint32_t gnu;
};

constexpr std::array kColumns = {
    Column{".debug_info.dwo", 1, 1},     Column{".debug_abbrev.dwo", 3, 3},
    Column{".debug_line.dwo", 4, 4},     Column{".debug_loclists.dwo", 5, 0},
    Column{".debug_loc.dwo", 0, 5},      Column{".debug_str_offsets.dwo", 6, 6},
    Column{".debug_macinfo.dwo", 0, 7},  Column{".debug_macro.dwo", 7, 8},
    Column{".debug_rnglists.dwo", 8, 0},
};

template <class T>
void append(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// `sizes` maps each column's number to the size of its section.
std::string make_index(uint32_t version, uint64_t id, const std::map<uint32_t, uint32_t>& sizes) {
  std::string index;
  // The header declares one unit, in a hash table of two slots.
  append(index, std::array<uint32_t, 4>{version, static_cast<uint32_t>(sizes.size()), 1, 2});
  for (const uint64_t slot : {0U, 1U}) append<uint64_t>(index, slot == id % 2 ? id : 0);
  for (const uint64_t slot : {0U, 1U}) append<uint32_t>(index, slot == id % 2 ? 1 : 0);
  for (const auto& [column, size] : sizes) append(index, column);
  index.append(sizes.size() * sizeof(uint32_t), '\0');
  for (const auto& [column, size] : sizes) append(index, size);
  return index;
}

// Appends the section, and then new copies of the two tables that list it.
std::string with_section(std::string bytes, ElfFile::Elf_Ehdr header,
                         std::vector<ElfFile::Elf_Shdr> sections, std::string_view name,
                         std::string_view contents) {
  const auto place = [&](ElfFile::Elf_Shdr& section, std::string_view data) {
    section.sh_offset = bytes.size();
    section.sh_size = data.size();
    bytes.append(data).resize(internal::align_up(bytes.size(), 8));
  };
  const ElfFile::Elf_Shdr old_names = sections[header.e_shstrndx];
  ElfFile::Elf_Shdr& added = sections.emplace_back();
  added.sh_name = static_cast<uint32_t>(old_names.sh_size);
  added.sh_type = llvm::ELF::SHT_PROGBITS;
  place(added, contents);
  place(sections[header.e_shstrndx],
        bytes.substr(old_names.sh_offset, old_names.sh_size).append(name) + '\0');

  header.e_shoff = bytes.size();
  header.e_shnum = static_cast<uint16_t>(sections.size());
  for (const ElfFile::Elf_Shdr& section : sections) append(bytes, section);
  std::memcpy(bytes.data(), &header, sizeof header);
  return bytes;
}

}  // namespace

std::optional<std::string> make_dwarf_package(const Dwo& dwo) {
  // These cannot fail, since finding the .dwo has already read it as ELF.
  const ElfFile file = llvm::cantFail(ElfFile::create(dwo.bytes));
  const auto sections = llvm::cantFail(file.sections());
  if (file.getHeader().e_shstrndx >= sections.size()) return std::nullopt;
  std::map<std::string_view, llvm::ArrayRef<uint8_t>> contents;
  for (const ElfFile::Elf_Shdr& section : sections) {
    const auto name = llvm::expectedToOptional(file.getSectionName(section));
    const auto data = llvm::expectedToOptional(file.getSectionContents(section));
    if (!name || !data || !contents.emplace(*name, *data).second) return std::nullopt;
  }

  const internal::Bytes unit(contents[".debug_info.dwo"].data(),
                             contents[".debug_info.dwo"].size());
  if (unit.read<uint32_t>(0, "").value_or(0) + uint64_t{4} != unit.size() ||
      contents.contains(".debug_types.dwo"))
    return std::nullopt;
  const bool standard = unit.read<uint16_t>(4, "").value_or(0) >= 5;
  std::map<uint32_t, uint32_t> sizes;
  for (const Column& column : kColumns) {
    const uint32_t number = standard ? column.standard : column.gnu;
    if (number != 0 && !contents[column.section].empty())
      sizes[number] = static_cast<uint32_t>(contents[column.section].size());
  }
  return with_section(dwo.bytes, file.getHeader(), sections.vec(), ".debug_cu_index",
                      make_index(standard ? 5 : 2, dwo.id, sizes));
}

}  // namespace gpubin::app
