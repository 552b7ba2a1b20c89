#include "binary/elf.h"

#include <llvm/Object/ELF.h>

#include "binary/llvm_error.h"
#include "binary/sharing_budget.h"

namespace gpubin::internal {
namespace {

using llvm::object::ELF32LEFile;
using llvm::object::ELF64LEFile;

static_assert(alignof(ELF64LEFile::Elf_Shdr) == 1, "members of archives are read where they lie");

// A relocatable cubin's shared memory has this type where others have SHT_NOBITS, and its
// zero-filled variables the next.
constexpr uint32_t kCudaSharedSection = 0x7000000A;
constexpr uint32_t kCudaGlobalSection = 0x70000007;

bool has_content(const elf::Elf64_Ehdr& file, const elf::Elf64_Shdr& section) {
  if (file.e_machine == elf::EM_CUDA &&
      (section.sh_type == kCudaSharedSection || section.sh_type == kCudaGlobalSection)) {
    return false;
  }
  return section.sh_type != elf::SHT_NOBITS && section.sh_type != elf::SHT_NULL;
}

bool is_reserved_section_index(uint16_t section) {
  return section == elf::SHN_ABS || section == elf::SHN_COMMON || section == elf::SHN_XINDEX ||
         section == elf::SHN_AMDGPU_LDS;
}

template <class LlvmElf>
Result<std::vector<ElfSection>> read_sections(const LlvmElf& file, const elf::Elf64_Ehdr& header,
                                              Bytes bytes) {
  // LLVM finds a cut table too, but does not say where or by how much.
  const Bytes table = TRY(
      bytes.slice_array(header.e_shoff, header.e_shnum, header.e_shentsize, "the section table"));
  const auto entries = TRY(from_llvm(file.sections(), table));
  const auto names = TRY(from_llvm(file.getSectionStringTable(entries), table));
  std::vector<ElfSection> sections;
  sections.reserve(entries.size());
  SharingBudget budget(bytes, "the sections and their names");
  for (const auto& s : entries) {
    ElfSection& section = sections.emplace_back();
    section.name = TRY(from_llvm(file.getSectionName(s, names), table));
    TRY(budget.spend(section.name.size()));
    section.header = {s.sh_name, s.sh_type, s.sh_flags, s.sh_addr,      s.sh_offset,
                      s.sh_size, s.sh_link, s.sh_info,  s.sh_addralign, s.sh_entsize};
    if (!has_content(header, section.header)) continue;
    const Result<Bytes> data = bytes.slice(s.sh_offset, s.sh_size, "a section");
    if (!data) return within(printable(section.name), data.error());
    TRY(budget.spend(data->size()));
    section.data = *data;
  }
  return sections;
}

template <class LlvmElf>
Result<std::vector<elf::Elf64_Phdr>> read_segments(const LlvmElf& file,
                                                   const elf::Elf64_Ehdr& header, Bytes bytes) {
  const Bytes table = TRY(
      bytes.slice_array(header.e_phoff, header.e_phnum, header.e_phentsize, "the segment table"));
  std::vector<elf::Elf64_Phdr> segments;
  segments.reserve(header.e_phnum);
  for (const auto& s : TRY(from_llvm(file.program_headers(), table))) {
    if (s.p_filesz != 0) TRY(bytes.slice(s.p_offset, s.p_filesz, "a segment"));
    segments.push_back(
        {s.p_type, s.p_flags, s.p_offset, s.p_vaddr, s.p_paddr, s.p_filesz, s.p_memsz, s.p_align});
  }
  return segments;
}

template <class LlvmElf>
Result<std::vector<ElfSymbol>> read_symbols(const LlvmElf& file,
                                            std::span<const ElfSection> sections,
                                            const ElfSection& table) {
  const auto* header =
      TRY(from_llvm(file.getSection(static_cast<uint32_t>(&table - sections.data())), table.data));
  const auto names = TRY(from_llvm(file.getStringTableForSymtab(*header), table.data));
  const auto entries = TRY(from_llvm(file.symbols(header), table.data));

  std::vector<ElfSymbol> symbols;
  symbols.reserve(entries.size());
  SharingBudget budget({file.base(), file.getBufSize()}, "the symbols' names");
  for (const auto& entry : entries) {
    const std::string_view name = TRY(from_llvm(entry.getName(names), table.data));
    TRY(budget.spend(name.size()));
    const ElfSection* home = nullptr;
    if (entry.st_shndx < sections.size()) {
      if (!entry.isUndefined()) home = &sections[entry.st_shndx];
    } else if (!is_reserved_section_index(entry.st_shndx)) {
      return table.data.damaged("symbol {:?} is in a section that does not exist", name);
    }
    symbols.push_back({name, entry.st_value, entry.st_size, entry.getType(), entry.getBinding(),
                       entry.st_other, home});
  }
  return symbols;
}

// Calls `read` with LLVM's view of the file, of whichever class it is.
template <class T, class Function>
Result<T> with_llvm(const Elf& file, Function read) {
  const Bytes bytes = file.bytes();
  if (file.is_64_bit()) return read(TRY(from_llvm(ELF64LEFile::create(bytes.text()), bytes)));
  return read(TRY(from_llvm(ELF32LEFile::create(bytes.text()), bytes)));
}

}  // namespace

Result<elf::Elf64_Ehdr> read_elf_header(Bytes bytes) {
  const std::string_view ident = TRY(bytes.slice(0, elf::EI_NIDENT, "the ELF header")).text();
  if (ident[elf::EI_DATA] != elf::ELFDATA2LSB)
    return bytes.error(GPUBIN_ERROR_UNSUPPORTED, "gpubin cannot read big-endian ELF");
  if (ident[elf::EI_CLASS] == elf::ELFCLASS64)
    return bytes.read<elf::Elf64_Ehdr>(0, "the ELF header");
  if (ident[elf::EI_CLASS] != elf::ELFCLASS32)
    return bytes.damaged("the ELF class is neither 32 nor 64 bits");

  const auto h = TRY(bytes.read<elf::Elf32_Ehdr>(0, "the ELF header"));
  elf::Elf64_Ehdr wide{{},        h.e_type,      h.e_machine, h.e_version, h.e_entry,
                       h.e_phoff, h.e_shoff,     h.e_flags,   h.e_ehsize,  h.e_phentsize,
                       h.e_phnum, h.e_shentsize, h.e_shnum,   h.e_shstrndx};
  std::ranges::copy(h.e_ident, wide.e_ident);
  return wide;
}

Result<Elf> Elf::open(Bytes bytes) {
  Elf result(bytes, TRY(read_elf_header(bytes)));
  TRY(with_llvm<void>(result, [&](const auto& file) -> Result<> {
    result.sections_ = TRY(read_sections(file, result.header_, bytes));
    result.segments_ = TRY(read_segments(file, result.header_, bytes));
    return {};
  }));
  return result;
}

const ElfSection* Elf::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &ElfSection::name);
  return found == sections_.end() ? nullptr : &*found;
}

Result<std::vector<ElfSymbol>> Elf::symbols(std::string_view table) const {
  const ElfSection* found = section(table);
  if (!found) return std::vector<ElfSymbol>();
  return symbols(*found);
}

Result<std::vector<ElfSymbol>> Elf::symbols(const ElfSection& table) const {
  return with_llvm<std::vector<ElfSymbol>>(
      *this, [&](const auto& file) { return read_symbols(file, sections_, table); });
}

Result<std::vector<Bytes>> Elf::notes(std::string_view owner, uint32_t type) const {
  // LLVM's note iterator changed its interface and its padding rule between the versions that we
  // support. GPU images always pad to 4.
  std::vector<Bytes> result;
  for (const ElfSection& section : sections_) {
    if (section.header.sh_type != elf::SHT_NOTE) continue;
    for (Bytes rest = section.data; !rest.empty();) {
      const auto note = TRY(rest.read<elf::Elf64_Nhdr>(0, "a note"));
      const Bytes name = TRY(rest.slice(sizeof note, note.n_namesz, "a note's owner"));
      const uint64_t start = sizeof note + align_up(note.n_namesz, 4);
      const Bytes body = TRY(rest.slice(start, note.n_descsz, "a note's body"));
      if (note.n_type == type && name.text().substr(0, name.text().find('\0')) == owner) {
        result.push_back(body);
      }
      rest = rest.after(start + align_up(note.n_descsz, 4));
    }
  }
  return result;
}

}  // namespace gpubin::internal
