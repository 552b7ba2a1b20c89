// Prints a table with a row for each file and a column for each GPU, fitted to the terminal.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "commands/common/page.h"

namespace gpubin::app {

enum class Tone : uint8_t { Good, Fair, Bad };

struct Cell {
  std::string_view text;
  Tone tone;
};

struct Row {
  std::string name;  // It must already be printable.
  std::vector<Cell> cells;
};

// Columns that do not fit go into a further table. A name that does not fit loses its start.
void print_matrix(Page& page, const std::vector<std::string>& headings, std::vector<Row> rows);

}  // namespace gpubin::app
