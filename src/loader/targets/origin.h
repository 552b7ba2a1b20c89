// What the host file around a bundle tells about it.
#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

namespace gpubin::internal {

// What built the code, which decides the flags that a fix gives.
enum class Compiler : uint8_t {
  Vendors,  // nvcc or hipcc, which is assumed unless the file shows otherwise.
  Clang,
  Gcc,
  Nvhpc,
  Other,  // One whose flags we do not know.
};

struct Origin {
  Compiler compiler = Compiler::Vendors;
  // The architecture of the host code, such as "x86_64". It is empty if there is no host code, or
  // if the architecture is not one that we know.
  std::string_view cpu{};
  bool linked = false;         // The host file is a program or a shared library.
  unsigned clang_version = 0;  // The major one, if the compiler is clang and the file says.

  auto operator<=>(const Origin&) const = default;
};

}  // namespace gpubin::internal
