// The environment variables that put gpubin's hooks into a program.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

namespace gpubin::app {

// Returns the given folders as absolute paths, and then those that GPUBIN_IMAGE_PATH lists. Throws
// if a given folder does not exist, or cannot be put in that variable.
std::vector<std::string> side_file_folders(std::span<const std::string> given);

// `loaded_list` is the path of a LoadedFileList. Throws if the hooks are not installed.
std::map<std::string, std::string> hook_settings(std::span<const std::string> folders,
                                                 const std::string& loaded_list);

}  // namespace gpubin::app
