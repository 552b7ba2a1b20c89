#include "binary/host_pointers.h"

namespace gpubin::internal {
namespace {

uint64_t address_of(const HostSection* section) { return section->address.value_or(0); }

}  // namespace

HostPointers::HostPointers(const HostFile& host, const HostSection& section)
    : host_(host), index_(static_cast<size_t>(&section - host.sections.data())) {
  for (const HostSection& other : host.sections) {
    if (host.linked && other.address && !other.data.empty()) by_address_.push_back(&other);
  }
  std::ranges::sort(by_address_, {}, address_of);
}

std::optional<Pointee> HostPointers::at_address(uint64_t address) const {
  const auto next = std::ranges::upper_bound(by_address_, address, {}, address_of);
  if (next == by_address_.begin()) return std::nullopt;
  const HostSection* section = *std::prev(next);
  const Bytes bytes = section->data.after(address - address_of(section));
  return bytes.empty() ? std::nullopt : std::optional(Pointee{section, bytes});
}

void HostPointers::read_relocations(const Elf& file, const ElfSection& table) {
  const std::span<const ElfSection> sections = file.sections();
  const Bytes symbols =
      table.header.sh_link < sections.size() ? sections[table.header.sh_link].data : Bytes();
  const ElfSection& section = sections[index_];
  for (Bytes rest = table.data; rest.size() >= sizeof(elf::Elf64_Rela);
       rest = rest.after(sizeof(elf::Elf64_Rela))) {
    const auto relocation = rest.read<elf::Elf64_Rela>(0, "").value_or(elf::Elf64_Rela{});
    const uint64_t offset = relocation.r_offset - (host_.linked ? section.header.sh_addr : 0);
    if (offset >= section.data.size()) continue;
    // A relative relocation names symbol 0, whose value is 0.
    const auto symbol =
        symbols.read<elf::Elf64_Sym>(relocation.getSymbol() * sizeof(elf::Elf64_Sym), "")
            .value_or(elf::Elf64_Sym{});
    const uint64_t value = symbol.st_value + static_cast<uint64_t>(relocation.r_addend);
    std::optional<Pointee> pointee;
    if (host_.linked) {
      pointee = at_address(value);
    } else if (symbol.st_shndx != elf::SHN_UNDEF && symbol.st_shndx < sections.size()) {
      const HostSection& home = host_.sections[symbol.st_shndx];
      pointee = Pointee{&home, home.data.after(value)};
    }
    if (pointee) relocated_.emplace(offset, *pointee);
  }
}

std::optional<Pointee> HostPointers::follow(uint64_t offset) {
  // In a running process, the section's own data has been relocated, so it is read from the file.
  const Bytes data = host_.elf ? host_.elf->sections()[index_].data : host_.sections[index_].data;
  if (const uint64_t address = data.read<uint64_t>(offset, "").value_or(0); address != 0)
    return at_address(address);

  if (!std::exchange(relocations_read_, true) && host_.elf && host_.elf->is_64_bit()) {
    const auto tables = host_.elf->sections();
    const auto table = std::ranges::find_if(tables, [&](const ElfSection& section) {
      return section.header.sh_type == elf::SHT_RELA &&
             (host_.linked ? section.name == ".rela.dyn" : section.header.sh_info == index_);
    });
    if (table != tables.end()) read_relocations(*host_.elf, *table);
  }
  const auto found = relocated_.find(offset);
  return found == relocated_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace gpubin::internal
