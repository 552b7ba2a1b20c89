// Finds what points into a section of containers, in an ELF object, program or library.
//
// A compiler gives each container a wrapper, a small record that the program passes to its GPU
// runtime. A wrapper holds only the container's address, so a container that nothing else points
// at can shrink and move.
#pragma once

#include <optional>
#include <set>

#include "binary/elf.h"

namespace gpubin::app {

inline constexpr uint64_t kWord = sizeof(uint64_t);

inline bool is_loaded(const internal::ElfSection& section) {
  return (section.header.sh_flags & llvm::ELF::SHF_ALLOC) != 0;
}

// Whether it is a section whose containers the program finds through wrappers.
bool holds_containers(const internal::ElfSection& section);
bool holds_wrappers(const internal::ElfSection& section);

// A number in the file that leads a wrapper to its container: the pointer, or a relocation's
// addend.
struct WrapperPointer {
  uint64_t place;   // Its offset in the file.
  uint64_t target;  // Like the next, an offset in the section of containers.
  // In an object, it counts from this symbol. Otherwise it is an address.
  std::optional<uint64_t> symbol{};
};

struct References {
  std::vector<WrapperPointer> wrappers;
  std::set<uint64_t> others;  // The offsets in the section that anything else points at.
};

// `starts` has the offset of each container in `section`. Relocations and symbols are exact. Code
// and data that have no relocations are searched, but only for those starts.
References find_references(const internal::Elf& file, const internal::ElfSection& section,
                           const std::set<uint64_t>& starts);

}  // namespace gpubin::app
