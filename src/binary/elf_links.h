// Runtimes follow the links between an image's tables without checking them, and crash on a bad
// one.
#pragma once

#include "binary/elf.h"

namespace gpubin::internal {

// Checks that a shared object's sections lie where its segments put them, and that its symbols and
// relocations point inside it.
Result<> check_shared_object(const Elf& file);

bool holds_relocations(const ElfSection& section);

// Checks that each relocation in `table` names one of `symbols`, and a place inside the section
// that the table applies to.
Result<> check_section_relocations(const Elf& file, const ElfSection& table,
                                   const ElfSection& symbols);

}  // namespace gpubin::internal
