#include "commands/common/words.h"

#include <array>

namespace gpubin::app {

std::string shortened(std::string_view text, size_t width) {
  if (text.size() <= width) return std::string(text);
  text.remove_prefix(text.size() - (width - 3));
  while (!text.empty() && (text.front() & 0xC0) == 0x80)
    text.remove_prefix(1);  // Do not start in the middle of a UTF-8 character.
  return fmt::format("...{}", text);
}

std::string abridged(std::string_view text, size_t width) {
  if (text.size() <= width) return std::string(text);
  size_t end = width - 3;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return fmt::format("{}...", text.substr(0, end));
}

const char* to_string(gpubin_coverage coverage) {
  return std::array{"none", "partial", "full"}.at(coverage);
}

const char* to_string(gpubin_fit fit) {
  return std::array{"none", "native", "generic", "jit"}.at(fit);
}

std::string_view to_string(const SupportLevel& level) {
  if (level.coverage != GPUBIN_COVERAGE_FULL) return to_string(level.coverage);
  if (level.uncertain) return "maybe";
  return level.fit == GPUBIN_FIT_JIT ? "JIT" : to_string(level.fit);
}

// Scripts rely on these names, which docs/json.md lists. They are in the order of gpubin_status.
const char* error_code(gpubin_status status) {
  constexpr std::array kCodes = {"ok",          "invalid_argument", "io",        "no_gpu_code",
                                 "unsupported", "damaged",          "limit",     "incompatible",
                                 "not_found",   "ambiguous",        "no_device", "runtime",
                                 "timeout",     "out_of_memory",    "internal"};
  return kCodes.at(status);
}

std::string human_size(uint64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  auto value = static_cast<double>(bytes) / 1000;
  const char* prefix = "kMGTPE";
  while (value >= 999.95) {
    value /= 1000;
    ++prefix;
  }
  return fmt::format("{:.1f} {}B", value, *prefix);
}

std::string scanning_hint(std::string_view path, uint64_t bytes) {
  return fmt::format("{} has {} of data, in which --scan would look for fatbins", printable(path),
                     human_size(bytes));
}

}  // namespace gpubin::app
