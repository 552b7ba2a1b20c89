#include "rewrite/references.h"

#include <llvm/Object/ELF.h>
#include <llvm/Support/Endian.h>

#include <map>

#include "base/errors.h"
#include "base/wrapper_magics.h"
#include "binary/llvm_error.h"
#include "rewrite/code_references.h"

namespace gpubin::app {
namespace {

namespace elf = llvm::ELF;
using internal::Bytes;
using internal::Elf;
using internal::ElfSection;
using llvm::support::endian::read32le;
using llvm::support::endian::read64le;

// A wrapper has a magic, a version and then the pointer.
bool is_wrapper_field(const ElfSection& section, uint64_t offset) {
  if (!holds_wrappers(section) || offset < kWord || offset > section.data.size() ||
      section.data.size() - offset < kWord)
    return false;
  return internal::is_wrapper_magic(read32le(section.data.data() + offset - kWord));
}

class ReferenceFinder {
 public:
  ReferenceFinder(const Elf& file, const ElfSection& home)
      : file_(file), home_(home), linked_(file.header().e_type != elf::ET_REL) {
    for (const ElfSection& section : file.sections()) {
      if (is_loaded(section) && !section.data.empty())
        by_address_.emplace(section.header.sh_addr, &section);
    }
  }

  References find(const std::set<uint64_t>& starts) {
    std::set<uint64_t> addresses;
    for (const uint64_t start : starts) addresses.insert(home_.header.sh_addr + start);
    for (const ElfSection& section : file_.sections()) {
      const uint32_t type = section.header.sh_type;
      if (type == (linked_ ? elf::SHT_DYNSYM : elf::SHT_SYMTAB)) add_symbols(section);
      if (type == elf::SHT_RELA) add_relocations(section);
      if (type == elf::SHT_RELR) add_packed_relocations(section);
      if (linked_ && holds_wrappers(section)) add_wrappers_in_place(section);
      if (file_.header().e_type == elf::ET_EXEC) search_data(section, addresses);
    }
    if (linked_) {
      for (const uint64_t address : addresses_taken_by_code(file_, addresses)) add_other(address);
    }
    return std::move(found_);
  }

 private:
  // In an object, a section's address is 0.
  std::optional<uint64_t> offset_of(uint64_t address) const {
    const uint64_t offset = address - home_.header.sh_addr;
    return offset < home_.data.size() ? std::optional(offset) : std::nullopt;
  }

  void add_other(uint64_t address) {
    if (const auto offset = offset_of(address)) found_.others.insert(*offset);
  }

  const ElfSection* section_at(uint64_t address) const {
    const auto next = by_address_.upper_bound(address);
    if (next == by_address_.begin()) return nullptr;
    const auto& [start, section] = *std::prev(next);
    return address - start < section->data.size() ? section : nullptr;
  }

  // Another file can reach these by name.
  void add_symbols(const ElfSection& table) {
    for (const internal::ElfSymbol& symbol : or_throw(file_.symbols(table))) {
      if (symbol.section == &home_ && symbol.binding != elf::STB_LOCAL) add_other(symbol.value);
    }
  }

  void add_relocations(const ElfSection& table) {
    const std::span<const ElfSection> sections = file_.sections();
    const ElfSection* patched =
        table.header.sh_info < sections.size() ? &sections[table.header.sh_info] : nullptr;
    // Debug information has no effect on the program.
    if (linked_ ? !is_loaded(table) : !patched || (!is_loaded(*patched) && patched != &home_))
      return;
    const Bytes symbols =
        table.header.sh_link < sections.size() ? sections[table.header.sh_link].data : Bytes();
    constexpr uint64_t kSize = sizeof(elf::Elf64_Rela);
    for (uint64_t start = 0; start + kSize <= table.data.size(); start += kSize) {
      const auto relocation = or_throw(table.data.read<elf::Elf64_Rela>(start, "a relocation"));
      // A container that is itself relocated cannot move either.
      if (linked_ || patched == &home_) add_other(relocation.r_offset);
      elf::Elf64_Sym symbol{};
      if (relocation.getSymbol() != 0) {
        symbol = or_throw(symbols.read<elf::Elf64_Sym>(relocation.getSymbol() * sizeof symbol,
                                                       "a relocation's symbol"));
      }
      const bool is_relative = linked_ && relocation.getSymbol() == 0;
      if (!is_relative && symbol.st_shndx != &home_ - sections.data()) continue;
      add_relocation(relocation, symbol, patched,
                     table.header.sh_offset + start + offsetof(elf::Elf64_Rela, r_addend));
    }
  }

  void add_relocation(const elf::Elf64_Rela& relocation, const elf::Elf64_Sym& symbol,
                      const ElfSection* patched, uint64_t addend_place) {
    const uint64_t address = symbol.st_value + static_cast<uint64_t>(relocation.r_addend);
    const std::optional<uint64_t> target = offset_of(address);
    if (linked_) {
      if (!target) return;
      patched = relocation.getSymbol() == 0 ? section_at(relocation.r_offset) : nullptr;
    }
    if (target && patched &&
        is_wrapper_field(*patched, relocation.r_offset - patched->header.sh_addr)) {
      found_.wrappers.push_back(
          {addend_place, *target, linked_ ? std::nullopt : std::optional(symbol.st_value)});
      return;
    }
    add_other(address);
    // On x86, an addend that is relative to the instruction falls short by up to 8 bytes.
    if (!linked_) add_other(address + kWord);
  }

  // These keep each address in place.
  void add_packed_relocations(const ElfSection& table) {
    using LlvmElf = llvm::object::ELF64LEFile;
    const auto reader =
        or_throw(internal::from_llvm(LlvmElf::create(file_.bytes().text()), table.data));
    const llvm::ArrayRef entries(reinterpret_cast<const LlvmElf::Elf_Relr*>(table.data.data()),
                                 table.data.size() / kWord);
    for (const LlvmElf::Elf_Rel& relocation : reader.decode_relrs(entries)) {
      add_other(relocation.r_offset);
      const ElfSection* section = section_at(relocation.r_offset);
      if (!section) continue;
      const uint64_t offset = relocation.r_offset - section->header.sh_addr;
      if (!is_wrapper_field(*section, offset))
        add_other(section->data.read<uint64_t>(offset, "").value_or(0));
    }
  }

  void add_wrappers_in_place(const ElfSection& section) {
    for (uint64_t offset = 0; offset + kWord <= section.data.size(); offset += kWord) {
      const std::optional<uint64_t> target = offset_of(read64le(section.data.data() + offset));
      if (target && is_wrapper_field(section, offset))
        found_.wrappers.push_back({section.header.sh_offset + offset, *target});
    }
  }

  // A program with a fixed address has no relocations for its pointers.
  void search_data(const ElfSection& section, const std::set<uint64_t>& addresses) {
    if (&section == &home_ || !is_loaded(section) || section.header.sh_type != elf::SHT_PROGBITS)
      return;
    for (uint64_t offset = -section.header.sh_addr % kWord; offset + kWord <= section.data.size();
         offset += kWord) {
      const uint64_t word = read64le(section.data.data() + offset);
      if (offset_of(word) && addresses.contains(word) && !is_wrapper_field(section, offset))
        add_other(word);
    }
  }

  const Elf& file_;
  const ElfSection& home_;
  bool linked_;
  std::map<uint64_t, const ElfSection*> by_address_;
  References found_;
};

}  // namespace

bool holds_containers(const ElfSection& section) {
  return section.name == ".nv_fatbin" || section.name == "__nv_relfatbin" ||
         section.name == ".hip_fatbin";
}

bool holds_wrappers(const ElfSection& section) {
  return section.name == ".nvFatBinSegment" || section.name == ".hipFatBinSegment";
}

References find_references(const Elf& file, const ElfSection& section,
                           const std::set<uint64_t>& starts) {
  return ReferenceFinder(file, section).find(starts);
}

}  // namespace gpubin::app
