#include "machines/srun_output.h"

#include <algorithm>
#include <map>

#include "base/text.h"

namespace gpubin::app {
namespace {

constexpr size_t kPieceBytes = 1024;  // SLURM_IO_MAX_MSG_LEN in Slurm's src/common/io_hdr.h.

std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  internal::consume(line, internal::kByteOrderMark);
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

// The label is empty if the line has none.
std::string_view take_label(std::string_view& line) {
  const size_t colon = line.find_first_not_of(" 0123456789");
  if (colon == std::string_view::npos || colon == 0 || line[colon] != ':' || line[colon - 1] == ' ')
    return {};
  const std::string_view label = line.substr(0, colon);
  line.remove_prefix(colon + 1);
  internal::consume(line, " ");
  return label;
}

}  // namespace

std::string without_srun_labels(std::string_view text) {
  std::string result;
  std::map<std::string_view, std::string> unfinished;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    const std::string_view label = take_label(line);
    if (!label.empty() && line.size() == kPieceBytes) {
      unfinished[label].append(line);
    } else {
      if (const auto earlier = unfinished.extract(label)) result.append(earlier.mapped());
      result.append(line);
    }
    result.push_back('\n');
  }
  for (const auto& [label, line] : unfinished) result.append(line).push_back('\n');
  return result;
}

std::optional<size_t> line_mixed_by_srun(std::string_view text, std::string_view start) {
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    for (size_t cut = kPieceBytes; cut < line.size(); cut += kPieceBytes) {
      if (line.substr(cut).starts_with(start)) return number;
    }
  }
  return std::nullopt;
}

}  // namespace gpubin::app
