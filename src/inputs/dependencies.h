// Finds a program's shared libraries in the order that ld.so(8) states, without running anything.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace gpubin::app {

struct Dependency {
  std::string name;
  std::string path;  // Empty if it was not found.
  std::string needed_by;
};

class LibraryFinder {
 public:
  // Reads the dynamic linker's cache.
  LibraryFinder();

  // Returns direct and indirect dependencies. A file that is not dynamic ELF has none.
  std::vector<Dependency> dependencies_of(const std::string& path) const;

 private:
  std::multimap<std::string, std::string> cache_;  // Maps a library's name to its paths.
};

}  // namespace gpubin::app
