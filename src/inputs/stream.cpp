#include "inputs/stream.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/errors.h"

namespace gpubin::app {

bool is_standard_input(const std::string& path) {
  return path == "-" || path == "/dev/stdin" || path == "/dev/fd/0" || path == "/proc/self/fd/0";
}

void read_stream(const Input& input, uint64_t max_size, Spool& spool,
                 const std::function<void(uint64_t)>& on_read) {
  const auto failure = [&](gpubin_status status, const std::string& cause) {
    return Error(status, fmt::format("{}: {}", printable(input.name), cause));
  };
  const bool is_dash = input.path == "-";
  const std::unique_ptr<FILE, int (*)(FILE*)> opened(
      is_dash ? nullptr : std::fopen(input.path.c_str(), "re"), std::fclose);
  if (!is_dash && !opened) throw failure(GPUBIN_ERROR_IO, std::generic_category().message(errno));
  const int file = is_dash ? STDIN_FILENO : fileno(opened.get());
  if (isatty(file) != 0) throw failure(GPUBIN_ERROR_IO, "it is a terminal; pipe a file into it");

  std::vector<char> chunk(1 << 20);
  for (ssize_t count = 0; (count = read(file, chunk.data(), chunk.size())) != 0;) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw failure(GPUBIN_ERROR_IO, std::generic_category().message(errno));
    if (spool.size() + static_cast<size_t>(count) > max_size) {
      throw failure(
          GPUBIN_ERROR_LIMIT,
          fmt::format("it has more than the limit of {} bytes; --max-bundle-size raises it",
                      max_size));
    }
    spool.append({chunk.data(), static_cast<size_t>(count)});
    on_read(spool.size());
  }
  // This is what a failure of the command before the pipe looks like.
  if (is_dash && spool.size() == 0) throw failure(GPUBIN_ERROR_IO, "it is empty");
}

}  // namespace gpubin::app
