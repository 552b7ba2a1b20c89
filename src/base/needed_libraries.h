// The libraries that a loaded object needs. The hooks use this, so it needs only libc.
#pragma once

#include <link.h>

namespace gpubin::internal {

// Calls `visit` with the name in each DT_NEEDED entry.
template <class Visit>
void for_each_needed_library(const link_map& object, Visit visit) {
  ElfW(Addr) strings = 0;
  for (const ElfW(Dyn)* entry = object.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
  }
  if (strings == 0) return;
  // The linker relocates the dynamic section unless it is read-only.
  if (strings < object.l_addr) strings += object.l_addr;
  for (const ElfW(Dyn)* entry = object.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != DT_NEEDED) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the linker gives numbers
    visit(reinterpret_cast<const char*>(strings + entry->d_un.d_val));
  }
}

}  // namespace gpubin::internal
