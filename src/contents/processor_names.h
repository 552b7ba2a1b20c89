// Finds the names of GPU processors in targets and in paths.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gpubin::app {

struct ProcessorName {
  size_t start;  // Where it lies in the text, with any features that follow it.
  size_t size;
  // The same for every spelling and every kind of code: "SM90a" and "compute_90" give "sm_90", and
  // "gfx90a-xnack+" gives "gfx90a".
  std::string processor;

  // Whether it stands for several processors, as "gfx11xx" does.
  bool has_wildcard() const { return processor.ends_with('x'); }
};

// Returns the first name that is a word of its own, at `from` or later.
std::optional<ProcessorName> find_processor_name(std::string_view text, size_t from = 0);

// It is empty if the target is not an AMD or NVIDIA GPU's.
std::string processor_of(std::string_view target);

}  // namespace gpubin::app
