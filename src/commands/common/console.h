// Results go to standard output and messages to standard error.
#pragma once

#include <fmt/format.h>

#include <gpubin/gpubin.hpp>
#include <string>
#include <string_view>

#include "commands/common/json.h"
#include "commands/common/page.h"
#include "commands/common/remarks.h"

namespace gpubin::app {

// It is stdout, unless keep_json_apart() was called.
FILE* result_stream();
// From now on, only JSON goes to the process's standard output. Whatever else is written there, as
// by a kernel's printf, goes to standard error.
void keep_json_apart();

void print_json(const Json& value, bool one_line = false);

bool is_terminal(FILE* stream);
// Returns COLUMNS if it is set, or else the terminal's width, or else SIZE_MAX.
size_t line_width(FILE* stream);
// Describes standard output.
Screen screen();

// Prints a line on standard error. `message` must already be printable, as the library's are.
void print_message(std::string_view message);

// Prints a line that is not about an error, unless the program is quiet.
void print_note(std::string_view message);

void print_remarks(const std::vector<Remark>& remarks);

// For --quiet: from now on, standard output goes nowhere, and notes and progress are not shown.
void become_quiet();
bool is_quiet();

// Reports that a command failed as a whole: on standard error and, with `json`, on standard output.
void print_failure(const Error& error, bool json);

// Suggests --scan, if the file is worth scanning.
void suggest_scanning(const File& file);

}  // namespace gpubin::app
