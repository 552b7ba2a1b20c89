#include "inputs/read_file.h"

#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

#include "base/errors.h"
#include "binary/mapping.h"

namespace gpubin::app {

internal::Blob read_file(const std::string& path, size_t max_bytes) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(
      std::fopen(path == "-" ? "/dev/stdin" : path.c_str(), "re"), std::fclose);
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0)
    throw invalid_argument("{}", std::generic_category().message(errno));
  if (std::cmp_greater(status.st_size, max_bytes))
    throw invalid_argument("the file is over {} bytes", max_bytes);
  internal::Result<internal::Blob> contents = internal::read_to_end(fileno(file.get()), max_bytes);
  if (!contents) throw invalid_argument("{}", contents.error().message);
  return *std::move(contents);
}

}  // namespace gpubin::app
