#include "output/output_folder.h"

#include <sys/stat.h>

#include "base/text.h"
#include "output/temporaries.h"

namespace gpubin::internal {
namespace {

namespace fs = std::filesystem;

Failure cannot_write(const std::string& path, int error) {
  return fail(GPUBIN_ERROR_IO, "cannot write {}: {}", printable(path),
              std::generic_category().message(error));
}

void forget(std::set<std::string>& paths, const std::string& folder) {
  std::erase_if(paths, [&](const std::string& path) { return path.starts_with(folder); });
}

}  // namespace

Result<OutputFolder> OutputFolder::create(const std::string& path) {
  const std::string name = path.substr(0, path.find_last_not_of('/') + 1);
  std::error_code error;
  const fs::file_status existing = fs::symlink_status(name, error);
  if (name.empty() ||
      (fs::exists(existing) && !(fs::is_directory(existing) && fs::is_empty(name, error))))
    return cannot_write(path, EEXIST);
  return Temporaries::with([&](std::set<std::string>& paths) -> Result<OutputFolder> {
    while (true) {
      const std::string temporary = temporary_beside(name);
      if (mkdir(temporary.c_str(), 0777) == 0)
        return OutputFolder(name, *paths.insert(temporary).first);
      if (errno != EEXIST) return cannot_write(path, errno);
    }
  });
}

OutputFolder::~OutputFolder() {
  if (temporary_.empty()) return;
  std::error_code ignored;
  fs::remove_all(temporary_, ignored);
  Temporaries::with([&](std::set<std::string>& paths) { forget(paths, temporary_); });
}

std::string OutputFolder::add(const std::string& relative_path) const {
  return Temporaries::with([&](std::set<std::string>& paths) {
    return *paths.insert(temporary_ + "/" + relative_path).first;
  });
}

Result<> OutputFolder::commit() {
  return Temporaries::with([&](std::set<std::string>& paths) -> Result<> {
    if (rename(temporary_.c_str(), path_.c_str()) != 0) return cannot_write(path_, errno);
    forget(paths, std::exchange(temporary_, {}));
    return {};
  });
}

}  // namespace gpubin::internal
