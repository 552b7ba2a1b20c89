#include "output/changed_input.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <tuple>

#include "base/own_mappings.h"
#include "output/temporaries.h"

namespace gpubin::internal {
namespace {

const char* bus_error_prefix = "";

void on_bus_error(int number, siginfo_t* info, void* /*context*/) {
  const OwnMapping mapping(info->si_code == BUS_ADRERR ? info->si_addr : nullptr);
  if (mapping.path().empty()) {
    std::signal(number, SIG_DFL);
    raise(number);
    return;
  }
  // Every thread that reads the file comes here. All but the first wait in this call for the exit.
  Temporaries::remove_all_before_exit();

  std::array<char, sizeof mapping + 256> message{};
  char* end = std::ranges::copy(std::string_view(bus_error_prefix), message.data()).out;
  // printable() allocates.
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7F; };
  end = std::ranges::replace_copy_if(mapping.path(), end, is_control, '?').out;
  constexpr std::string_view kCause = ": it changed or became unreadable while it was being read\n";
  end = std::ranges::copy(kCause, end).out;
  std::ignore = write(STDERR_FILENO, message.data(), static_cast<size_t>(end - message.data()));
  _exit(2);
}

}  // namespace

void exit_if_an_input_changes(const char* prefix) {
  bus_error_prefix = prefix;
  struct sigaction action{};
  sigfillset(&action.sa_mask);
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = on_bus_error;
  sigaction(SIGBUS, &action, nullptr);
}

}  // namespace gpubin::internal
