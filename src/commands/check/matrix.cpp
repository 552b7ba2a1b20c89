#include "commands/check/matrix.h"

#include <fmt/color.h>

#include <array>

#include "commands/common/words.h"

namespace gpubin::app {
namespace {

constexpr size_t kGap = 2;
constexpr size_t kCellWidth = 7;  // That of "partial" and "generic".

// Removes the folder that all the names start with, and returns it.
std::string take_shared_folder(std::vector<Row>& rows) {
  std::string folder = rows.front().name;
  for (const Row& row : rows)
    folder.erase(std::ranges::mismatch(folder, row.name).in1, folder.end());
  folder.erase(folder.rfind('/') + 1);
  for (Row& row : rows) row.name.erase(0, folder.size());
  return folder;
}

size_t column_width(const std::vector<std::string>& headings, const std::vector<Row>& rows,
                    size_t column) {
  size_t width = std::max(headings[column].size(), kCellWidth);
  for (const Row& row : rows) width = std::max(width, row.cells[column].text.size());
  return width;
}

void print_columns(Page& page, const std::vector<std::string>& headings,
                   const std::vector<Row>& rows, size_t name_width, size_t first, size_t end) {
  constexpr std::array kColours = {fmt::terminal_color::green, fmt::terminal_color::yellow,
                                   fmt::terminal_color::red};
  // The last column is not padded.
  std::vector<size_t> widths(end);
  for (size_t column = first; column + 1 < end; ++column)
    widths[column] = column_width(headings, rows, column);
  page.print("{:{}}", "", name_width);
  for (size_t column = first; column < end; ++column)
    page.print("  {:{}}", headings[column], widths[column]);
  for (const Row& row : rows) {
    page.print("\n{:{}}", shortened(row.name, name_width), name_width);
    for (size_t column = first; column < end; ++column) {
      const Cell& cell = row.cells[column];
      page.text +=
          fmt::format(page.screen.has_colour ? fmt::fg(kColours.at(static_cast<size_t>(cell.tone)))
                                             : fmt::text_style(),
                      "  {:{}}", cell.text, widths[column]);
    }
  }
  page.print("\n");
}

}  // namespace

void print_matrix(Page& page, const std::vector<std::string>& headings, std::vector<Row> rows) {
  const size_t width = page.screen.width;
  if (const std::string folder = take_shared_folder(rows); !folder.empty())
    page.print("In {}\n", shortened(folder, width - 3));
  const auto room_for = [&](size_t column) { return kGap + column_width(headings, rows, column); };
  size_t name_width = 0;
  size_t all_columns = 0;
  for (const Row& row : rows) name_width = std::max(name_width, row.name.size());
  for (size_t column = 0; column < headings.size(); ++column) all_columns += room_for(column);
  name_width = std::min(name_width, std::max(width / 2, width - std::min(width, all_columns)));

  for (size_t first = 0, end = 0; first < headings.size(); first = end) {
    size_t used = name_width + room_for(end++);
    while (end < headings.size() && used + room_for(end) <= width) used += room_for(end++);
    if (first != 0) page.print("\n");
    print_columns(page, headings, rows, name_width, first, end);
  }
}

}  // namespace gpubin::app
