#include <algorithm>

#include "report/report.h"
#include "report/words.h"

namespace gpubin::report {

std::vector<Remark> remarks_on(const inspect::CheckReport& report, bool verbose) {
  std::vector<Remark> remarks;
  if (report.has_unreachable_gpus) {
    remarks.push_back(
        {"ROCr cannot reach this machine's AMD GPUs, so nothing runs on them yet; gpubin devices "
         "says why"});
  }
  std::vector<MissingLibrary> missing;
  for (const inspect::FileResult& file : report.files) {
    if (file.is_missing_library()) {
      missing.push_back({file.path, file.origin.needed_by});
    } else if (file.error) {
      remarks.push_back({file.error->what(), true});
    } else if (file.has_error()) {
      remarks.push_back({printable(file.path) + " could not be checked in full", true});
    }
    // When many files are named, as by *.so, most of those without GPU code would get a hint.
    const bool is_noise = file.named && file.passed_over && report.files.size() > 1;
    if (file.bytes_worth_scanning != 0 && !is_noise)
      remarks.push_back({scanning_hint(file.path, file.bytes_worth_scanning)});
  }
  std::ranges::move(remarks_on(missing, /*all=*/verbose), std::back_inserter(remarks));
  return remarks;
}

std::vector<Remark> remarks_on(const inspect::SizeReport& report) {
  std::vector<Remark> remarks;
  for (const inspect::FileSize& file : report.files) {
    if (file.error) remarks.push_back({file.error->what(), true});
    if (file.bytes_worth_scanning != 0)
      remarks.push_back({scanning_hint(file.path, file.bytes_worth_scanning)});
  }
  return remarks;
}

std::vector<Remark> remarks_on(const inspect::PruneReport& report) {
  std::vector<Remark> remarks;
  remarks.reserve(report.notes.size());
  for (const std::string& note : report.notes) remarks.push_back({note});
  return remarks;
}

std::vector<Remark> remarks_on(const std::vector<MissingLibrary>& libraries, bool all) {
  constexpr const char* kAdvice = "set LD_LIBRARY_PATH, or use --exclude";
  if (libraries.empty()) return {};
  if (libraries.size() == 1) {
    return {{fmt::format("{}, which {} needs, was not found; {}", printable(libraries[0].name),
                         printable(libraries[0].needed_by), kAdvice),
             true}};
  }
  const size_t shown = all ? libraries.size() : std::min<size_t>(libraries.size(), 3);
  std::vector<std::string> names;
  names.reserve(shown);
  for (size_t index = 0; index < shown; ++index) {
    const auto& [name, user] = libraries[index];
    names.push_back(printable(all ? fmt::format("{} for {}", name, user) : name));
  }
  const size_t others = libraries.size() - shown;
  return {{fmt::format("{} needed libraries were not found ({}{}); {}", libraries.size(),
                       fmt::join(names, ", "),
                       others == 0 ? "" : fmt::format(" and {} more", others), kAdvice),
           true}};
}

}  // namespace gpubin::report
