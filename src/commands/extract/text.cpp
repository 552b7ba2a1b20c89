#include "commands/extract/report.h"

namespace gpubin::app {

std::string text_of(const ExtractReport& report) {
  std::string text;
  for (const ExtractedBundle& bundle : report.bundles) {
    for (const ExtractedFile& file : bundle.files) text += printable(file.path) + '\n';
  }
  return text;
}

std::vector<Remark> remarks_on(const ExtractReport& report) {
  // A full disk or a second run gives the same error for every image.
  constexpr size_t kMostErrorsShown = 10;
  std::vector<Remark> remarks;
  size_t errors = 0;
  for (const ExtractedBundle& bundle : report.bundles) {
    for (const std::string& note : bundle.notes) remarks.push_back({note});
    for (const Error& error : bundle.errors) {
      if (errors++ < kMostErrorsShown) remarks.push_back({error.what(), true});
    }
  }
  if (errors > kMostErrorsShown)
    remarks.push_back({fmt::format("and {} more", errors - kMostErrorsShown), true});
  return remarks;
}

}  // namespace gpubin::app
