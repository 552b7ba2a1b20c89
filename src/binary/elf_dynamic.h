// The names in the dynamic section of an ELF program or library.
#pragma once

#include <string>

#include "binary/elf.h"

namespace gpubin::internal {

struct DynamicNames {
  std::string soname;
  std::vector<std::string> needed;
};

// Nothing else depends on these names, so one that is damaged is left out.
DynamicNames read_dynamic_names(const Elf& file);

}  // namespace gpubin::internal
