// Preloaded, it cuts the file SHRINK down to SHRINK_TO bytes as soon as the program has mapped it.
#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

// Under another name in C++, since the C library declares it too.
#pragma GCC visibility push(default)
// NOLINTNEXTLINE(misc-use-internal-linkage)
void* shrinking_mmap(void* address, size_t size, int protection, int flags, int descriptor,
                     off_t offset) asm("mmap");
#pragma GCC visibility pop

void* shrinking_mmap(void* address, size_t size, int protection, int flags, int descriptor,
                     off_t offset) {
  static const auto real = reinterpret_cast<decltype(&shrinking_mmap)>(dlsym(RTLD_NEXT, "mmap"));
  void* mapping = real(address, size, protection, flags, descriptor, offset);
  const char* path = std::getenv("SHRINK");
  const char* new_size = std::getenv("SHRINK_TO");
  struct stat mapped{};
  struct stat victim{};
  if (path && new_size && fstat(descriptor, &mapped) == 0 && stat(path, &victim) == 0 &&
      mapped.st_dev == victim.st_dev && mapped.st_ino == victim.st_ino &&
      truncate(path, std::stol(new_size)) != 0)
    std::abort();
  return mapping;
}
