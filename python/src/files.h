// Files, their images, and the selection among them.
#pragma once

#include "conversions.h"

namespace gpubin::python {

using FileOrPath = std::variant<File, Path>;

File file_of(const FileOrPath& source);

// Python's Selection.
struct FileSelection {
  File file;
  Selection selection;
};

}  // namespace gpubin::python
