// The sections of a host object, program or library, be it ELF or COFF.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "binary/elf.h"

namespace gpubin::internal {

struct HostSection {
  std::string_view name;
  Bytes data;
  bool is_data;                       // The program has it in memory, and not as code.
  std::optional<uint64_t> address{};  // Of a section that is loaded.
  bool name_is_cut = false;           // Linked for Windows, it keeps eight characters.

  bool is_called(std::string_view full_name) const {
    return name == (name_is_cut ? full_name.substr(0, 8) : full_name);
  }
};

struct HostFile {
  std::vector<HostSection> sections;
  std::optional<Elf> elf{};         // If it is ELF. Its sections match those above, one for one.
  uint16_t machine = elf::EM_NONE;  // As ELF numbers it.
  bool linked = false;              // It is a program or a shared library.

  // The first of that name, or null.
  const HostSection* section(std::string_view name) const;
};

bool is_coff(Bytes bytes);

// `bytes` must be ELF, or pass is_coff().
Result<HostFile> open_host_file(Bytes bytes);
Result<std::vector<HostSection>> read_host_sections(Bytes bytes);

}  // namespace gpubin::internal
