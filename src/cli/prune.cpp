// gpubin prune: writes a copy that holds only the GPU code which some GPUs need.
#include "inspect/prune/prune.h"

#include <nlohmann/json.hpp>

#include "cli/output.h"
#include "cli/progress_line.h"

namespace gpubin::cli {
namespace {

using inspect::LeftAlone;
using inspect::PrunedFile;
using inspect::PruneReport;

Json to_json(const PrunedFile& file) {
  Json left_alone = Json::array();
  for (const LeftAlone& part : file.left_alone) {
    left_alone.push_back({{"code", part.obstacle->code},
                          {"text", part.obstacle->text},
                          {"section", part.section},
                          {"bundles", part.bundles},
                          {"unneeded_bytes", part.unneeded_bytes}});
  }
  return {{"path", file.path},
          {"old_bytes", file.old_bytes},
          {"new_bytes", file.new_bytes},
          {"old_images", file.old_images},
          {"new_images", file.new_images},
          {"left_alone", std::move(left_alone)}};
}

Json to_json(const PruneOptions& options, const PruneReport& report) {
  Json result = {{"path", options.request.path},  {"output", report.output},
                 {"old_bytes", report.old_bytes}, {"new_bytes", report.new_bytes},
                 {"gpus", Json::array()},         {"files", Json::array()},
                 {"notes", report.notes}};
  for (size_t index = 0; index < report.gpus.size(); ++index) {
    result["gpus"].push_back({{"label", report.gpus[index].label},
                              {"oldest_runtime", report.needs[index].name},
                              {"oldest_runtime_version", report.needs[index].version}});
  }
  for (const PrunedFile& file : report.files) result["files"].push_back(to_json(file));
  return result;
}

}  // namespace

Exit prune(const PruneOptions& options) {
  ProgressLine progress;
  const PruneReport report = inspect::prune(options.request, progress.callback());
  progress.erase();
  if (options.json) {
    print_json(to_json(options, report));
  } else {
    fmt::print("{}", report::text_of(options.request, report));
  }
  print_remarks(report::remarks_on(report));
  return Exit::Yes;
}

}  // namespace gpubin::cli
