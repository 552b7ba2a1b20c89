#include "commands/check/check.h"

#include <algorithm>

#include "base/errors.h"
#include "base/parallel.h"
#include "commands/check/file_check.h"
#include "commands/check/pass_rule.h"
#include "inputs/stream.h"

namespace gpubin::app {
namespace {

std::vector<FileResult> check_files(const CheckRequest& request, const std::vector<Gpu>& gpus,
                                    const ProgressCallback& on_progress) {
  const std::vector<Input> inputs = find_inputs(request.inputs);
  std::vector<std::vector<FileResult>> by_input(inputs.size());
  ProgressMeter meter(inputs, on_progress);
  internal::parallel_for(inputs.size(), [&](size_t index) {
    by_input[index] = check_input(request, gpus, inputs[index], meter);
  });
  std::vector<FileResult> files;
  for (std::vector<FileResult>& part : by_input) std::ranges::move(part, std::back_inserter(files));
  return files;
}

}  // namespace

CheckReport check(const CheckRequest& request, const ProgressCallback& on_progress) {
  if (std::ranges::any_of(request.inputs.paths, is_standard_input) &&
      std::ranges::any_of(request.machines.saved_devices, is_standard_input)) {
    throw invalid_argument(
        "standard input cannot be both a PATH and the FILE of --devices; save one to a file");
  }
  Fleet fleet = find_fleet(request.machines, /*for_loading=*/request.load);
  CheckReport report;
  report.files = check_files(request, fleet.gpus, on_progress);
  report.gpus = std::move(fleet.gpus);
  for (Machine& machine : fleet.machines) report.machines.push_back({std::move(machine)});
  report.has_unreachable_gpus = fleet.has_unreachable_gpus;
  apply_pass_rule(request, report);
  return report;
}

}  // namespace gpubin::app
