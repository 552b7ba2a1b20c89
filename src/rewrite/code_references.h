// Finds the addresses that a linked file's machine code works out for itself, with no relocation.
#pragma once

#include <set>

#include "binary/elf.h"

namespace gpubin::app {

// It is true for x86-64 and AArch64.
bool can_search_code(const internal::Elf& file);

// Returns those of `addresses` that the code seems to take. The search does not know where an
// instruction starts, so it may name too many. Code for the large memory model is not understood.
std::set<uint64_t> addresses_taken_by_code(const internal::Elf& file,
                                           const std::set<uint64_t>& addresses);

}  // namespace gpubin::app
