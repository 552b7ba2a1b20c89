// Prints how each file of a check runs on each GPU.
#pragma once

#include "inspect/check/check.h"
#include "report/page.h"

namespace gpubin::report {

// Unless `verbose`, a long table is cut down to its first rows that do not pass.
void print_table(Page& page, const inspect::CheckReport& report, bool verbose);

// The path of a file, or the glob of a set with the number of its files. It is printable.
std::string name_of(const inspect::CheckReport& report, const inspect::FileResult& unit);

}  // namespace gpubin::report
