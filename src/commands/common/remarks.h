// Lines that go beside a result, in whichever form that is given.
#pragma once

#include <string>
#include <vector>

namespace gpubin::app {

struct Remark {
  std::string text;
  bool is_error = false;
};

struct MissingLibrary {
  std::string name;
  std::string needed_by;
};

// A program may lack dozens of shared libraries, so they share one remark. It names the first few
// or, with `all`, every one. There is no remark if none is missing.
std::vector<Remark> remarks_on(const std::vector<MissingLibrary>& libraries, bool all);

}  // namespace gpubin::app
