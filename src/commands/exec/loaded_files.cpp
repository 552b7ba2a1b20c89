#include "commands/exec/loaded_files.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

namespace gpubin::app {

LoadedFileList::LoadedFileList() {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  std::string path = std::filesystem::absolute(error ? "/tmp" : folder, error) / "gpubin-XXXXXX";
  const int file = mkstemp(path.data());
  if (file < 0) return;
  close(file);
  path_ = std::move(path);
}

LoadedFileList::~LoadedFileList() {
  if (!path_.empty()) unlink(path_.c_str());
}

std::vector<std::string> LoadedFileList::read() const {
  std::vector<std::string> files;
  std::set<std::string> seen;
  std::ifstream list(path_);
  for (std::string file; std::getline(list, file, '\0');) {
    if (seen.insert(file).second) files.push_back(file);
  }
  return files;
}

}  // namespace gpubin::app
