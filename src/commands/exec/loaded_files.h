// The files that a program and its descendants have loaded, as src/hooks/audit.cpp lists them.
#pragma once

#include <string>
#include <vector>

namespace gpubin::app {

// An empty file in the folder for temporary files, which is removed afterwards.
class LoadedFileList {
 public:
  LoadedFileList();
  LoadedFileList(const LoadedFileList&) = delete;
  LoadedFileList& operator=(const LoadedFileList&) = delete;
  ~LoadedFileList();

  // It is empty if the file could not be made.
  const std::string& path() const { return path_; }
  // Each file appears once, in the order of loading.
  std::vector<std::string> read() const;

 private:
  std::string path_;
};

}  // namespace gpubin::app
