// Static archives: GNU, BSD and Windows, plain or thin.
#pragma once

#include <string>
#include <vector>

#include "base/bytes.h"

namespace gpubin::internal {

struct ArchiveMember {
  std::string name;
  Bytes data;  // In a thin archive it is empty, and `path` is the member's file.
  std::string path;
};

bool is_archive(Bytes bytes);

// `path` is the archive's own, to which a thin one's members are relative.
Result<std::vector<ArchiveMember>> read_archive(Bytes bytes, const std::string& path);

}  // namespace gpubin::internal
