// The names in the dynamic section of an ELF program or library.
#pragma once

#include <optional>
#include <string>

#include "binary/elf.h"

namespace gpubin::internal {

struct DynamicNames {
  std::string soname;
  std::vector<std::string> needed;
  std::string_view rpath;  // These two point into the file.
  std::optional<std::string_view> runpath;
  bool no_default_folders = false;
};

// Nothing else depends on these names, so one that is damaged is left out.
DynamicNames read_dynamic_names(const Elf& file);
// The same, for a caller that has found the 64-bit table and its strings without section headers.
DynamicNames read_dynamic_names(Bytes table, Bytes strings);

}  // namespace gpubin::internal
