// Prints how each file of a check runs on each GPU.
#pragma once

#include "commands/check/check.h"
#include "commands/common/page.h"

namespace gpubin::app {

// Unless `verbose`, a long table is cut down to its first rows that do not pass.
void print_table(Page& page, const CheckReport& report, bool verbose);

// The path of a file, or the glob of a set with the number of its files. It is printable.
std::string name_of(const CheckReport& report, const FileResult& unit);

}  // namespace gpubin::app
