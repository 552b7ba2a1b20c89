// Where a large mapped file lies, so that a HeaderReader can read it again later. To keep its
// descriptor instead would use one up for every open file.
#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>

#include "binary/mapping.h"

namespace gpubin::internal {

class FileLocation {
 public:
  // One that cannot be opened again.
  FileLocation() = default;
  // `descriptor` is of the file that `mapping` maps, or else negative.
  FileLocation(const std::string& path, int descriptor, Bytes mapping);

  Bytes mapping() const { return mapping_; }

  // Gives nothing if the path no longer leads to the file that is mapped.
  std::optional<Descriptor> reopen() const;

 private:
  bool is_same_file(const struct stat& status) const {
    return status.st_dev == device_ && status.st_ino == inode_;
  }

  std::string path_;
  Bytes mapping_;
  dev_t device_ = 0;
  ino_t inode_ = 0;
};

}  // namespace gpubin::internal
