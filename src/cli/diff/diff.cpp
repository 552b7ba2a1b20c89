// gpubin diff: says what changed in the GPU code between two releases.
#include <nlohmann/json.hpp>

#include "cli/diff/json_report.h"
#include "cli/progress_line.h"

namespace gpubin::cli {

Exit diff(const DiffOptions& options) {
  ProgressLine progress;
  const inspect::DiffReport report = inspect::diff(options.request, progress.callback());
  progress.erase();
  if (options.json) {
    print_json(to_json(report));
  } else {
    fmt::print("{}", report::text_of(report, options.verbose, screen()));
  }
  return report.outcome;
}

}  // namespace gpubin::cli
