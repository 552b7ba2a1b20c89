// Follows the pointers in a host file's data, as they will be once the file is linked and loaded.
#pragma once

#include <unordered_map>

#include "binary/host_sections.h"

namespace gpubin::internal {

struct Pointee {
  const HostSection* section;
  Bytes bytes;  // To the end of the section.
};

// The 8-byte pointers of one section. A linked file usually holds each address in place, but an
// object, or a position-independent file from lld, has it only in a relocation.
class HostPointers {
 public:
  // `section` is one of `host`'s.
  HostPointers(const HostFile& host, const HostSection& section);

  // Gives nothing if the pointer at `offset` is null, or points at nothing in the file.
  std::optional<Pointee> follow(uint64_t offset);

 private:
  std::optional<Pointee> at_address(uint64_t address) const;
  void read_relocations(const Elf& file, const ElfSection& table);

  const HostFile& host_;
  size_t index_;  // Of the section.
  std::vector<const HostSection*> by_address_;
  // By offset. A library can have a million relocations, so they are read only if needed.
  std::unordered_map<uint64_t, Pointee> relocated_;
  bool relocations_read_ = false;
};

}  // namespace gpubin::internal
