#include "binary/host_sections.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/COFF.h>

#include "binary/llvm_error.h"
#include "binary/sharing_budget.h"

namespace gpubin::internal {
namespace {

// Each bundle has a copy of its section's name.
constexpr size_t kMaxSectionName = 4096;

Result<HostFile> open_elf(Bytes bytes) {
  Elf file = TRY(Elf::open(bytes));
  std::vector<HostSection> sections;
  for (const ElfSection& section : file.sections()) {
    const bool is_data =
        section.header.sh_type == elf::SHT_PROGBITS &&
        (section.header.sh_flags & (elf::SHF_ALLOC | elf::SHF_EXECINSTR)) == elf::SHF_ALLOC;
    sections.push_back({section.name.substr(0, kMaxSectionName), section.data, is_data});
    if ((section.header.sh_flags & elf::SHF_ALLOC) != 0)
      sections.back().address = section.header.sh_addr;
  }
  const elf::Elf64_Ehdr header = file.header();
  return HostFile{std::move(sections), std::move(file), header.e_machine,
                  header.e_type != elf::ET_REL};
}

uint16_t elf_machine_of(uint16_t coff_machine) {
  switch (coff_machine) {
    case llvm::COFF::IMAGE_FILE_MACHINE_AMD64: return elf::EM_X86_64;
    case llvm::COFF::IMAGE_FILE_MACHINE_ARM64: return elf::EM_AARCH64;
    default: return elf::EM_NONE;
  }
}

Result<HostFile> open_coff(Bytes bytes) {
  // LLVM follows this one offset unchecked.
  if (bytes.starts_with("MZ")) {
    const auto dos = TRY(bytes.read<llvm::object::dos_header>(0, "the DOS header"));
    TRY(bytes.slice(dos.AddressOfNewExeHeader, sizeof llvm::COFF::PEMagic, "the PE signature"));
  }
  const auto file = TRY(from_llvm(llvm::object::COFFObjectFile::create({bytes.text(), ""}), bytes));
  const bool linked = file->getDOSHeader() != nullptr;
  std::vector<HostSection> sections;
  SharingBudget budget(bytes, "the sections and their names");
  for (const llvm::object::SectionRef& reference : file->sections()) {
    const llvm::object::coff_section* header = file->getCOFFSection(reference);
    const std::string_view name = TRY(from_llvm(file->getSectionName(header), bytes));
    // In a linked file this is the virtual size, without the padding on disk.
    const uint64_t size = header->PointerToRawData == 0 ? 0 : file->getSectionSize(header);
    const Result<Bytes> data = bytes.slice(header->PointerToRawData, size, "a section");
    if (!data) return within(printable(name), data.error());
    TRY(budget.spend(name.size() + data->size()));
    const bool is_data =
        (header->Characteristics & llvm::COFF::IMAGE_SCN_CNT_INITIALIZED_DATA) != 0;
    // What follows a $ only orders the parts of a section.
    sections.push_back({name.substr(0, std::min(name.find('$'), kMaxSectionName)),
                        *data,
                        is_data,
                        {},
                        linked && name.size() == 8});
    if (const llvm::object::pe32plus_header* image = file->getPE32PlusHeader())
      sections.back().address = image->ImageBase + header->VirtualAddress;
  }
  return HostFile{std::move(sections), {}, elf_machine_of(file->getMachine()), linked};
}

}  // namespace

bool is_coff(Bytes bytes) {
  // Whether or not the file reaches its PE signature; but text is not one.
  if (bytes.starts_with("MZ")) return bytes.first(64).text().find('\0') != std::string_view::npos;
  // An object has no magic, only its machine: x86-64, x86, ARM64, or the mark of a big object.
  const bool known_machine = bytes.starts_with("\x64\x86") || bytes.starts_with("\x4C\x01") ||
                             bytes.starts_with("\x64\xAA") ||
                             bytes.starts_with({"\0\0\xFF\xFF", 4});
  return known_machine && llvm::identify_magic(bytes.text()) == llvm::file_magic::coff_object;
}

const HostSection* HostFile::section(std::string_view name) const {
  const auto found = std::ranges::find_if(
      sections, [&](const HostSection& section) { return section.is_called(name); });
  return found == sections.end() ? nullptr : &*found;
}

Result<HostFile> open_host_file(Bytes bytes) {
  return bytes.starts_with(kElfMagic) ? open_elf(bytes) : open_coff(bytes);
}

Result<std::vector<HostSection>> read_host_sections(Bytes bytes) {
  return TRY(open_host_file(bytes)).sections;
}

}  // namespace gpubin::internal
