// A checked view of a little-endian ELF file, host or GPU; the headers of a 32-bit one are widened.
// LLVM does the reading; its headers are slow to compile, so only elf.cpp includes them.
#pragma once

#include <llvm/BinaryFormat/ELF.h>

#include <span>
#include <string_view>
#include <vector>

#include "base/bytes.h"

namespace gpubin::internal {

namespace elf = llvm::ELF;

inline constexpr std::string_view kElfMagic = "\177ELF";

// Reads nothing past the header, so the front of a compressed image is enough.
Result<elf::Elf64_Ehdr> read_elf_header(Bytes bytes);

struct ElfSection {
  std::string_view name;
  elf::Elf64_Shdr header;
  Bytes data;  // Empty if it has no content in the file.
};

struct ElfSymbol {
  std::string_view name;
  uint64_t value;
  uint64_t size;
  uint8_t type;
  uint8_t binding;
  uint8_t other;
  const ElfSection* section;  // Null if it is undefined, absolute or common.
};

class Elf {
 public:
  // Succeeds only if every section and segment lies inside `bytes`.
  static Result<Elf> open(Bytes bytes);

  Bytes bytes() const { return bytes_; }
  const elf::Elf64_Ehdr& header() const { return header_; }
  bool is_64_bit() const { return header_.getFileClass() == elf::ELFCLASS64; }
  std::span<const ElfSection> sections() const { return sections_; }
  std::span<const elf::Elf64_Phdr> segments() const { return segments_; }

  // The first of that name, or null.
  const ElfSection* section(std::string_view name) const;

  // The symbols of the table of that name; none if there is no such table.
  Result<std::vector<ElfSymbol>> symbols(std::string_view table) const;
  Result<std::vector<ElfSymbol>> symbols(const ElfSection& table) const;

  // The body of each note of that owner and type.
  Result<std::vector<Bytes>> notes(std::string_view owner, uint32_t type) const;

 private:
  Elf(Bytes bytes, const elf::Elf64_Ehdr& header) : bytes_(bytes), header_(header) {}

  Bytes bytes_;
  elf::Elf64_Ehdr header_;
  std::vector<ElfSection> sections_;
  std::vector<elf::Elf64_Phdr> segments_;
};

}  // namespace gpubin::internal
