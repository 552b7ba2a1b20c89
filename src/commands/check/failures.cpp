#include "commands/check/failures.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/VersionTuple.h>

#include <algorithm>

#include "commands/check/library_verdict.h"

namespace gpubin::app {
namespace {

bool is_upgrade(const Fix& fix) { return fix.code == "newer_driver" || fix.code == "newer_rocm"; }

// The version that some steps ask for. If they ask for a newer one without saying which, only the
// newest is sure to do.
llvm::VersionTuple upgrade_in(const Advice& steps) {
  const auto fix = std::ranges::find_if(steps.fixes, is_upgrade);
  if (fix == steps.fixes.end()) return {};
  llvm::VersionTuple version;
  const bool is_unknown =
      version.tryParse(fix->detail(fix->code == "newer_rocm" ? "rocm" : "cuda"));
  return is_unknown ? llvm::VersionTuple(INT32_MAX) : version;
}

bool are_said_together(const Advice& a, const Advice& b) {
  return a.text() == b.text() || (a.fixes.size() == 1 && b.fixes.size() == 1 &&
                                  can_install_together(a.fixes.front(), b.fixes.front()));
}

// A step that names the first file's library is made to name the other files' libraries too.
void name_every_library(Failure& failure, const Gpu& gpu) {
  std::vector<Fix>& fixes = failure.steps.fixes;
  if (fixes.size() != 1 || fixes.front().detail("library").empty()) return;
  std::vector<std::string> libraries;
  for (const FileResult* file : failure.files) {
    if (std::ranges::count(libraries, file->library) == 0) libraries.push_back(file->library);
  }
  if (libraries.size() > 1) fixes.front() = install_together(fixes.front(), libraries, gpu);
}

}  // namespace

std::vector<const FileResult*> judged_units(const CheckReport& report) {
  std::vector<const FileResult*> units;
  for (size_t index = 0; index < report.files.size(); ++index) {
    const FileResult& file = report.files[index];
    if (!file.is_judged()) continue;
    if (!file.set) {
      units.push_back(&file);
    } else if (const FileSet& set = report.sets[*file.set]; set.members.front() == index) {
      units.push_back(&set);
    }
  }
  return units;
}

std::vector<Failure> failures_on(const CheckReport& report, size_t gpu) {
  std::vector<Failure> each;
  for (const FileResult* file : judged_units(report)) {
    const GpuResult& result = file->gpus[gpu];
    if (!result.passed && !result.has_error())
      each.push_back({{file}, result.advice.first_choice()});
  }
  if (each.empty()) return {};
  std::ranges::stable_sort(each, std::greater(),
                           [](const Failure& failure) { return upgrade_in(failure.steps); });
  const std::vector<Fix> first_steps = each.front().steps.fixes;
  const auto newest = std::ranges::find_if(first_steps, is_upgrade);

  std::vector<Failure> failures;
  for (Failure& failure : each) {
    if (newest != first_steps.end())
      std::ranges::replace_if(failure.steps.fixes, is_upgrade, *newest);
    const auto same = std::ranges::find_if(failures, [&](const Failure& other) {
      return are_said_together(other.steps, failure.steps);
    });
    if (same == failures.end()) {
      failures.push_back(std::move(failure));
    } else {
      same->files.push_back(failure.files.front());
    }
  }
  for (Failure& failure : failures) name_every_library(failure, report.gpus[gpu]);
  return failures;
}

}  // namespace gpubin::app
