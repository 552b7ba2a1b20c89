// Slurm's srun cuts a long line into pieces, and the pieces of its tasks arrive in any order. With
// --label, each piece becomes a line that starts with its task's number.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gpubin::app {

// Removes labels and byte order marks, and joins the pieces of each line. A joined line takes the
// place of its last piece and the others are left blank, so line numbers still hold.
std::string without_srun_labels(std::string_view text);

// The number of the first line that has `start` where one of its own pieces should go on. Without
// labels, nothing tells which piece belongs to which task.
std::optional<size_t> line_mixed_by_srun(std::string_view text, std::string_view start);

}  // namespace gpubin::app
