// C++ names as people write them.
#pragma once

#include <string>
#include <string_view>

namespace gpubin::internal {

struct Demangled {
  std::string whole;     // "void scale<float>(float*, int)"
  std::string function;  // "scale<float>"
};

// A name stays as it is if it is not mangled, if it nests more than 256 deep, or if its text could
// exceed 1 MiB. A short name can do that, since each part may repeat an earlier one twice.
Demangled demangle(std::string_view name);

// The same as demangle(name).whole, but quicker.
std::string demangle_whole(std::string_view name);

}  // namespace gpubin::internal
