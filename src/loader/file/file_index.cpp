#include "loader/file/file_index.h"

#include "base/text.h"
#include "binary/mapping.h"

namespace gpubin::internal {

Result<const Source*> FileIndex::open_source(const std::string& path) {
  if (const auto known = sources.find(path); known != sources.end()) return &known->second;
  const Result<Blob> contents = map_file(path);
  if (!contents) return within(printable(path), contents.error());
  return &sources.emplace(path, Source{path, *contents}).first->second;
}

}  // namespace gpubin::internal
