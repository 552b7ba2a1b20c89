#include "binary/file_location.h"

namespace gpubin::internal {
namespace {

// A small file is as quick to read in its mapping. It may also have been copied instead of mapped,
// and only a mapping keeps the file's inode from being given to another.
constexpr uint64_t kLeastSizeToReopen = 1 << 20;

}  // namespace

FileLocation::FileLocation(const std::string& path, int descriptor, Bytes mapping) {
  struct stat status{};
  if (descriptor < 0 || mapping.size() < kLeastSizeToReopen || fstat(descriptor, &status) != 0 ||
      !S_ISREG(status.st_mode)) {
    return;
  }
  path_ = path;
  mapping_ = mapping;
  device_ = status.st_dev;
  inode_ = status.st_ino;
}

std::optional<Descriptor> FileLocation::reopen() const {
  // It is looked at before it is opened too, since to open a pipe could wait for ever.
  struct stat status{};
  if (path_.empty() || stat(path_.c_str(), &status) != 0 || !is_same_file(status))
    return std::nullopt;
  Result<Descriptor> file = Descriptor::open(path_);
  if (!file || fstat(file->get(), &status) != 0 || !is_same_file(status)) return std::nullopt;
  return *std::move(file);
}

}  // namespace gpubin::internal
