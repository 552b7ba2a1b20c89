// An auditing library, as in rtld-audit(7), that tells `gpubin exec` which files a program loads.
// Each path is written at once, so the list is whole however the program ends.
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "base/loaded_list.h"

#pragma GCC visibility push(default)

// It uses nothing that was added after the first version of the interface.
extern "C" unsigned la_version(unsigned /*version*/) { return 1; }

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved
extern "C" unsigned la_objopen(link_map* object, Lmid_t /*space*/, uintptr_t* /*cookie*/) {
  const char* list = secure_getenv(gpubin::internal::kLoadedListVariable);
  std::array<char, PATH_MAX> path{};
  if (!list || !realpath(*object->l_name == '\0' ? "/proc/self/exe" : object->l_name, path.data()))
    return 0;
  // The list is not created here, because a process may outlive the command that reads it.
  const int file = open(list, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW);
  if (file < 0) return 0;
  [[maybe_unused]] const ssize_t written = write(file, path.data(), std::strlen(path.data()) + 1);
  close(file);
  return 0;
}

#pragma GCC visibility pop
