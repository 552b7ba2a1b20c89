// gpubin check: says whether software will run on some GPUs and, if it will not, why.
#include "inspect/check/check.h"

#include <nlohmann/json.hpp>

#include "cli/check/json_report.h"
#include "cli/output.h"
#include "cli/progress_line.h"

namespace gpubin::cli {
namespace {

inspect::CheckReport check_with_progress(const inspect::CheckRequest& request) {
  ProgressLine line;
  return inspect::check(request, line.callback());
}

}  // namespace

Exit check(const CheckOptions& options) {
  inspect::CheckRequest request = options.request;
  request.with_missing_kernels = options.verbose;
  request.with_bundles = options.json;
  const inspect::CheckReport report = check_with_progress(request);
  if (options.json) {
    print_json(to_json(request, report));
  } else {
    fmt::print("{}", report::text_of(request, report, options.verbose, screen()));
  }
  print_remarks(report::remarks_on(report, options.verbose));
  return report.outcome;
}

}  // namespace gpubin::cli
