#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace gpubin::internal {

inline constexpr std::string_view kHostBackend = "host";

struct PluginFile {
  std::string name;
  Result<std::string> path;  // An error for one of ours that is not installed.
};

// Looks for gpubin-NAME.so in each folder of GPUBIN_BACKEND_PATH, then in the folder `gpubin`
// beside the library; the first of each name wins. The result is in order of name, with the host
// last.
std::vector<PluginFile> find_plugins();

}  // namespace gpubin::internal
