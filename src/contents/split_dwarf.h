// Finds an image's split debug information. With -gsplit-dwarf, an image keeps only a skeleton of
// each compile unit. The skeleton names the .dwo file that has the rest, and shares an ID with it.
#pragma once

#include <cstdint>
#include <gpubin/gpubin.hpp>
#include <optional>
#include <string>
#include <vector>

namespace gpubin::app {

struct Dwo {
  enum class State : uint8_t { Found, Missing, Stale };  // A stale file is from another build.

  std::string path;  // Where it was found or, if it was not, where the image says that it is.
  State state;
  uint64_t id;
  std::string bytes;  // Empty unless it was found.
};

const char* to_string(Dwo::State state);

// Looks at the path that the image records, and then beside `holder`, the file that holds the
// image.
std::vector<Dwo> find_dwos(const Image& image, const std::string& holder);

}  // namespace gpubin::app
