#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <tuple>

namespace gpubin::internal {

// If a standard stream is closed, the next file to be opened would take its descriptor, and receive
// the program's messages. This fills each such descriptor with one on which all use still fails.
inline void reserve_closed_standard_streams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0)
      std::ignore =
          open("/dev/null", O_CLOEXEC | (descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY));
  }
}

}  // namespace gpubin::internal
