// The commands and their flags. Each command returns its exit status, or throws gpubin::Error.
#pragma once

#include <gpubin/gpubin.hpp>
#include <optional>
#include <string>
#include <vector>

#include "inspect/exec/exec.h"
#include "inspect/extract/extract.h"
#include "inspect/outcome.h"
#include "report/report.h"

namespace gpubin::cli {

// An outcome's value is the program's exit status.
using Exit = inspect::Outcome;

struct ListOptions {
  inspect::InputRequest inputs;
  bool images = false;
  bool kernels = false;
  bool gpus = false;
  bool json = false;
};

struct DevicesOptions {
  bool json = false;
};

struct CheckOptions {
  inspect::CheckRequest request;
  bool verbose = false;
  bool json = false;
};

struct ExecOptions {
  inspect::ExecRequest request;
  std::string program;
  std::vector<std::string> rest;  // The program's arguments.
  bool json = false;              // There is no such flag, since the output is the program's.
};

// How many words of a command line are gpubin's to parse. Those after the PROGRAM of exec are not.
size_t count_own_words(std::span<char* const> words);

struct ExtractOptions {
  std::string file;
  FileOptions reading;
  inspect::ExtractRequest request;
  bool json = false;
};

struct SizeOptions {
  inspect::SizeRequest request;
  size_t top = report::kDefaultTop;  // The most files or kernels to print. 0 is for all.
  bool json = false;
};

struct DiffOptions {
  inspect::DiffRequest request;
  bool verbose = false;
  bool json = false;
};

struct PruneOptions {
  inspect::PruneRequest request;
  bool json = false;
};

struct RunOptions {
  std::string file;
  FileOptions reading;
  std::string kernel;
  std::vector<std::string> arguments;
  std::vector<std::string> settings;
  std::optional<std::string> device;
  std::optional<std::string> bundle;
  std::string grid = "1";
  std::string block = "1";
  std::optional<std::string> cluster;
  std::string shared = "0";
  std::optional<std::string> stack;
  std::optional<std::string> heap;
  bool cooperative = false;
  std::string image;
  bool native_only = false;
  bool without_services = false;
  std::optional<size_t> repeat;
  std::optional<double> timeout;
  std::vector<std::string> outputs;
  std::vector<std::string> expected;
  double tolerance = 0;
  double relative_tolerance = 0;
  bool json = false;
};

Exit list(const ListOptions& options);
Exit devices(const DevicesOptions& options);
Exit check(const CheckOptions& options);
Exit exec(const ExecOptions& options);
Exit extract(const ExtractOptions& options);
Exit size(const SizeOptions& options);
Exit diff(const DiffOptions& options);
Exit prune(const PruneOptions& options);
Exit run(const RunOptions& options);

}  // namespace gpubin::cli
