#include "commands/common/console.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <nlohmann/json.hpp>

#include "base/number.h"
#include "contents/scan_hint.h"

namespace gpubin::app {
namespace {

bool quiet = false;
FILE* json_stream = nullptr;

}  // namespace

bool is_terminal(FILE* stream) { return isatty(fileno(stream)) != 0; }

size_t line_width(FILE* stream) {
  const char* stated = std::getenv("COLUMNS");
  size_t width = internal::parse_number<size_t>(stated ? stated : "").value_or(0);
  if (winsize size{}; width == 0 && ioctl(fileno(stream), TIOCGWINSZ, &size) == 0)
    width = size.ws_col;
  return width == 0 ? SIZE_MAX : std::max<size_t>(width, 20);
}

Screen screen() {
  const char* no_color = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  const bool allows_colour =
      (!no_color || *no_color == '\0') && (!terminal || std::string_view(terminal) != "dumb");
  return {line_width(stdout), is_terminal(stdout), is_terminal(stdout) && allows_colour};
}

FILE* result_stream() { return json_stream ? json_stream : stdout; }

// NVIDIA's driver and host kernels write to the descriptor themselves, so no callback would do.
void keep_json_apart() {
  json_stream = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
  if (!json_stream || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
    throw Error(GPUBIN_ERROR_IO, "--json needs both standard output and standard error to be open");
}

void print_json(const Json& value, bool one_line) {
  fmt::print(result_stream(), "{}\n", json_text(value, one_line));
}

void print_message(std::string_view message) {
  // Flushing keeps the two streams in order when they go to the same place.
  std::fflush(stdout);
  // If standard error is closed or full, there is nowhere to say so, and the exit status must do.
  std::fputs(fmt::format("gpubin: {}\n", message).c_str(), stderr);
}

void print_note(std::string_view message) {
  if (!quiet) print_message(message);
}

void print_remarks(const std::vector<Remark>& remarks) {
  for (const Remark& remark : remarks) (remark.is_error ? print_message : print_note)(remark.text);
}

void become_quiet() {
  quiet = true;
  if (!std::freopen("/dev/null", "w", stdout))
    throw Error(GPUBIN_ERROR_IO, "--quiet needs /dev/null, which cannot be opened");
}

bool is_quiet() { return quiet; }

void print_failure(const Error& error, bool json) {
  print_message(error.what());
  // If writing the result is what failed, part of it may be out already, and nothing can follow it.
  if (!json || std::ferror(result_stream()) != 0) return;
  std::fputs(failure_json(error).c_str(), result_stream());
  std::fflush(result_stream());
}

void suggest_scanning(const File& file) {
  if (const uint64_t bytes = bytes_worth_scanning(file); bytes != 0)
    print_note(scanning_hint(file.info().name, bytes));
}

}  // namespace gpubin::app
