// What a user can do about a failure.
#pragma once

#include <gpubin/gpubin.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace gpubin::app {

// One thing that the user can do. docs/selection.md lists the codes and their details.
struct Fix {
  std::string code;
  std::string text;                                            // It reads on from "To fix it, ".
  std::vector<std::pair<std::string, std::string>> details{};  // Each is a name and its value.

  // It is empty if the fix has no such detail.
  std::string_view detail(std::string_view name) const;
  // Whether it changes a driver, a runtime or a setting, and leaves the software as it is.
  bool changes_machine() const;
  // Whether it needs the software's source.
  bool is_rebuild() const;
};

struct Advice {
  std::vector<Fix> fixes;   // Those that change the machine come first.
  bool all_needed = false;  // Otherwise, any one of them is enough.

  bool changes_machine() const { return !fixes.empty() && fixes.front().changes_machine(); }
  // The same advice, with only the first of several alternatives.
  Advice first_choice() const;
  // The fixes in one phrase. It is empty if there is none.
  std::string text() const;
};

Advice advice_of(const Selection& selection);

}  // namespace gpubin::app
