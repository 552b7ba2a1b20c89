// Finds the files that a running process has mapped, through /proc. The process is not stopped.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpubin::app {

// One file in /proc/PID/maps, however many lines it has there.
struct MappedFile {
  std::string path;  // As the kernel wrote it, with any " (deleted)" and with "\012" for a newline.
  std::string range;  // One of its mappings, named as in /proc/PID/map_files.
  uint64_t device = 0;
  uint64_t inode = 0;
  bool executable = false;
};

// Parses the format that proc(5) states. It leaves out anonymous memory, and mappings that are
// shared and writable, which hold data. Throws gpubin::Error, naming `place`, on a malformed line.
std::vector<MappedFile> parse_process_maps(std::string_view text, const std::string& place);

struct LoadedFile {
  std::string name;  // The path by which the process knows the file.
  // A path by which this process can open the same file. It is missing if the file was deleted or
  // replaced, and we may not read the process's own copy.
  std::optional<std::string> path;
};

// Returns the regular files, in order of address. Throws gpubin::Error if there is no such process,
// or no permission to look at it.
std::vector<LoadedFile> files_loaded_by(int pid);

// Returns the name without the " (deleted)" that the kernel adds.
std::string without_deleted_mark(const std::string& name);

}  // namespace gpubin::app
