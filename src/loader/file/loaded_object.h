// The program and the libraries that the dynamic linker has loaded.
#pragma once

#include <llvm/BinaryFormat/ELF.h>

#include <span>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace gpubin::internal {

struct LoadedObject {
  std::string path;  // As the kernel knows it, so absolute. The file may be gone.
  bool is_program;
  uint64_t base;
  std::span<const llvm::ELF::Elf64_Phdr> segments;
  std::shared_ptr<const void> keeper;  // It stays loaded while this lives.

  // From `address` to the end of the segment that holds it; empty if none does.
  Bytes memory_at(uint64_t address) const;
};

// The program first.
std::vector<LoadedObject> loaded_objects();
Result<LoadedObject> object_at(const void* address);

}  // namespace gpubin::internal
