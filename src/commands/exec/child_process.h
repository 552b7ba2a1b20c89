// Runs a program in a child process that shares this one's streams, and passes signals on to it.
#pragma once

#include <csignal>
#include <map>
#include <span>
#include <string>

namespace gpubin::app {

struct Ending {
  int exit_status = 0;  // If a signal ended the program, this is 128 plus its number.
  int signal = 0;
  int start_error = 0;  // The errno, if the program could not be started.
};

// Finds a program as execvp() does. It is empty if there is none.
std::string find_program(const std::string& name);

// Holds back the signals that are to be passed on. A thread inherits that, so create this before
// anything that starts one, as a GPU's driver does.
class SignalRelay {
 public:
  SignalRelay();
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;
  ~SignalRelay();

  // Waits for the program to end. `settings` are added to its environment.
  Ending run(std::span<const std::string> command,
             const std::map<std::string, std::string>& settings) const;

 private:
  [[noreturn]] void become(char* const* command, char* const* environment, pid_t parent,
                           int error_pipe) const;
  Ending wait_for(pid_t child) const;

  sigset_t held_{};
  sigset_t earlier_mask_{};
  struct sigaction earlier_child_action_{};
};

// Ends this process by a signal, but leaves no core dump to overwrite the program's.
void end_by_signal(int signal);

}  // namespace gpubin::app
