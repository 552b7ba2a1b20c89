// Finds what must move for the program header table of a linked file to grow where it is.
//
// Moving the table itself would be simpler, but GNU strip and eu-strip then write a broken file and
// report success. What follows the table is found only through headers, so it can move instead.
#pragma once

#include <optional>

#include "binary/elf.h"

namespace gpubin::app {

// A range of file offsets.
struct Span {
  uint64_t begin = 0;
  uint64_t end = 0;

  uint64_t size() const { return end - begin; }
  bool overlaps(Span other) const {
    return std::max(begin, other.begin) < std::min(end, other.end);
  }
};

inline Span span_of(const internal::ElfSection& section) {
  return {section.header.sh_offset, section.header.sh_offset + section.data.size()};
}

inline Span span_of(const llvm::ELF::Elf64_Phdr& segment) {
  return {segment.p_offset, segment.p_offset + segment.p_filesz};
}

// Whether only the headers and the dynamic section say where it is.
bool is_movable(const internal::ElfSection& section);

// Some whole sections that move together. It is empty if nothing is in the way.
struct Displaced {
  Span span;
  uint64_t alignment = 1;
};

// Returns nothing if something that cannot move is in the way of `more` headers.
std::optional<Displaced> make_header_room(const internal::Elf& file, size_t more);

// Whether a dynamic entry with this tag holds the address of a section that can be displaced.
bool locates_movable_section(int64_t tag);

}  // namespace gpubin::app
