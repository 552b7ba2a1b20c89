#include "inspect/inputs/read_file.h"

#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "inspect/errors.h"

namespace gpubin::inspect {

std::string read_file(const std::string& path, size_t max_bytes) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(
      std::fopen(path == "-" ? "/dev/stdin" : path.c_str(), "rb"), std::fclose);
  const auto check_size = [&](size_t size) {
    if (size > max_bytes) throw invalid_argument("the file is over {} bytes", max_bytes);
  };
  std::string contents;
  if (struct stat status{}; file && fstat(fileno(file.get()), &status) == 0) {
    check_size(static_cast<size_t>(status.st_size));
    contents.reserve(static_cast<size_t>(status.st_size));
  }
  std::array<char, 1 << 16> chunk{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    const size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get());
    check_size(contents.size() + count);
    contents.append(chunk.data(), count);
  }
  if (!file || std::ferror(file.get()) != 0)
    throw invalid_argument("{}", std::generic_category().message(errno));
  return contents;
}

}  // namespace gpubin::inspect
