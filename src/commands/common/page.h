// Text that is being written for people.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>

namespace gpubin::app {

// Where the text will be shown. The defaults are those of a file or a pipe.
struct Screen {
  size_t width = SIZE_MAX;
  bool is_terminal = false;
  bool has_colour = false;
};

struct Page {
  Screen screen;
  std::string text{};

  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    text += fmt::format(format, std::forward<Args>(args)...);
  }
};

}  // namespace gpubin::app
