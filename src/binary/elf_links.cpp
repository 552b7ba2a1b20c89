#include "binary/elf_links.h"

#include <algorithm>

#include "base/text.h"

namespace gpubin::internal {
namespace {

// No compiler comes near it, and a runtime would try to allocate the lot.
constexpr uint64_t kMaxLoadedSize = uint64_t{1} << 40;
constexpr uint64_t kMaxAlignment = uint64_t{1} << 30;

bool contains(uint64_t base, uint64_t size, uint64_t start, uint64_t length) {
  return start >= base && start - base <= size && length <= size - (start - base);
}

const elf::Elf64_Phdr* segment_holding(const Elf& file, uint64_t address, uint64_t size) {
  for (const elf::Elf64_Phdr& segment : file.segments()) {
    if (segment.p_type == elf::PT_LOAD &&
        contains(segment.p_vaddr, segment.p_memsz, address, size)) {
      return &segment;
    }
  }
  return nullptr;
}

// Whether a section reaches, give or take a page, the end of the zeros that a segment asks for.
bool zeros_are_used(const Elf& file, const elf::Elf64_Phdr& segment) {
  constexpr uint64_t kLargestPage = 64 << 10;
  const uint64_t end = segment.p_vaddr + segment.p_memsz;
  return segment.p_memsz - segment.p_filesz <= kLargestPage ||
         std::ranges::any_of(file.sections(), [&](const ElfSection& section) {
           return end - (section.header.sh_addr + section.header.sh_size) <= kLargestPage;
         });
}

Result<> check_segments(const Elf& file) {
  const Bytes table = file.bytes().after(file.header().e_phoff);
  if (!file.is_64_bit() || file.header().e_phoff % alignof(elf::Elf64_Phdr) != 0) {
    return table.damaged("the segment table is misaligned, or is not 64-bit");
  }
  uint64_t end = 0;
  for (const elf::Elf64_Phdr& segment : file.segments()) {
    if (segment.p_type != elf::PT_LOAD) continue;
    if (segment.p_filesz > segment.p_memsz || segment.p_vaddr < end ||
        !contains(0, kMaxLoadedSize, segment.p_vaddr, segment.p_memsz) ||
        !zeros_are_used(file, segment)) {
      return table.damaged("the segment at address {:#x} has an impossible size or place",
                           segment.p_vaddr);
    }
    end = segment.p_vaddr + segment.p_memsz;
  }
  if (end == 0) return table.damaged("there is no segment to load");
  return {};
}

Result<> check_placement(const Elf& file, const ElfSection& section) {
  const elf::Elf64_Shdr& header = section.header;
  if ((header.sh_flags & (elf::SHF_ALLOC | elf::SHF_TLS)) != elf::SHF_ALLOC ||
      header.sh_size == 0) {
    return {};
  }
  const elf::Elf64_Phdr* segment = segment_holding(file, header.sh_addr, header.sh_size);
  const bool placed =
      segment &&
      (section.data.empty() ||
       (contains(segment->p_offset, segment->p_filesz, header.sh_offset, header.sh_size) &&
        header.sh_offset - segment->p_offset == header.sh_addr - segment->p_vaddr));
  if (placed) return {};
  return file.bytes()
      .after(header.sh_offset)
      .damaged("{} is not where its segment puts it", printable(section.name));
}

Result<> check_symbols(const Elf& file, const ElfSection& table) {
  for (const ElfSymbol& symbol : TRY(file.symbols(table))) {
    const bool has_extent = symbol.type == elf::STT_OBJECT || symbol.type == elf::STT_FUNC;
    if (!has_extent || !symbol.section || symbol.size == 0) continue;
    const elf::Elf64_Shdr& home = symbol.section->header;
    if (!contains(home.sh_addr, home.sh_size, symbol.value, symbol.size)) {
      return table.data.damaged("symbol {:?} lies outside its section", symbol.name);
    }
  }
  return {};
}

// `is_inside` says whether a relocation's offset is a place that may be patched.
template <class Predicate>
Result<> check_relocations(const ElfSection& table, uint64_t symbol_count, Predicate is_inside) {
  const uint64_t stride =
      table.header.sh_type == elf::SHT_RELA ? sizeof(elf::Elf64_Rela) : sizeof(elf::Elf64_Rel);
  for (uint64_t start = 0; start < table.data.size(); start += stride) {
    const Bytes place = TRY(table.data.slice(start, stride, "a relocation"));
    const auto entry = TRY(place.read<elf::Elf64_Rel>(0, "a relocation"));
    if (entry.getSymbol() != 0 && entry.getSymbol() >= symbol_count) {
      return place.damaged("a relocation names a symbol that does not exist");
    }
    if (entry.getType() != 0 && !is_inside(entry.r_offset)) {
      return place.damaged("a relocation points outside the image");
    }
  }
  return {};
}

bool holds_symbols(const ElfSection& section) {
  return section.header.sh_type == elf::SHT_DYNSYM || section.header.sh_type == elf::SHT_SYMTAB;
}

uint64_t symbol_count(const ElfSection& table) {
  return table.data.size() / sizeof(elf::Elf64_Sym);
}

Result<> check_header(const Elf& file, size_t index) {
  const ElfSection& section = file.sections()[index];
  const uint64_t alignment = section.header.sh_addralign;
  const bool named_for_symbols = section.name == ".symtab" || section.name == ".dynsym";
  if ((section.header.sh_type == elf::SHT_NULL) == (index == 0) &&
      named_for_symbols == holds_symbols(section) &&
      (alignment == 0 || (std::has_single_bit(alignment) && alignment <= kMaxAlignment))) {
    return {};
  }
  return file.bytes()
      .after(file.header().e_shoff + (index * sizeof section.header))
      .damaged("section {} has an impossible type or alignment", index);
}

}  // namespace

Result<> check_shared_object(const Elf& file) {
  TRY(check_segments(file));
  const auto sections = file.sections();
  for (size_t index = 0; index < sections.size(); ++index) {
    const ElfSection& section = sections[index];
    TRY(check_header(file, index));
    TRY(check_placement(file, section));
    if (holds_symbols(section)) TRY(check_symbols(file, section));
    if (!holds_relocations(section)) continue;

    const elf::Elf64_Shdr& header = section.header;
    if (header.sh_link >= sections.size() || !holds_symbols(sections[header.sh_link]) ||
        header.sh_info >= sections.size()) {
      return section.data.damaged("{} is linked to the wrong sections", printable(section.name));
    }
    if ((header.sh_flags & elf::SHF_ALLOC) == 0) continue;
    TRY(check_relocations(section, symbol_count(sections[header.sh_link]), [&](uint64_t address) {
      return segment_holding(file, address, sizeof(uint32_t)) != nullptr;
    }));
  }
  return {};
}

bool holds_relocations(const ElfSection& section) {
  return section.header.sh_type == elf::SHT_RELA || section.header.sh_type == elf::SHT_REL;
}

Result<> check_section_relocations(const Elf& file, const ElfSection& table,
                                   const ElfSection& symbols) {
  if (table.header.sh_info >= file.sections().size())
    return table.data.damaged("{} is linked to the wrong sections", printable(table.name));
  const uint64_t size = file.sections()[table.header.sh_info].header.sh_size;
  return check_relocations(table, symbol_count(symbols),
                           [&](uint64_t offset) { return offset < size; });
}

}  // namespace gpubin::internal
