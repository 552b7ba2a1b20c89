#include "contents/target_summary.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>

namespace gpubin::app {
namespace {

// Puts gfx906 before gfx90a before gfx1030, and sm_90 before sm_90a before sm_100.
auto sort_key(const TargetSummary& summary) {
  const std::string_view target = summary.target;
  return std::tuple(target.substr(0, target.find_first_of("0123456789")),
                    processor_info(summary.target).number, target);
}

struct Total {
  size_t bundles = 0;
  size_t last_bundle = SIZE_MAX;  // A bundle with two images for a target is counted once.
  uint64_t bytes = 0;
};

}  // namespace

std::vector<TargetSummary> summarize_targets(const File& file) {
  std::map<std::pair<std::string_view, gpubin_need>, Total> totals;
  const size_t bundle_count = file.info().bundle_count;
  for (size_t bundle = 0; bundle < bundle_count; ++bundle) {
    const size_t image_count = file.bundle(bundle).image_count;
    for (size_t image = 0; image < image_count; ++image) {
      const gpubin_image_label label = file.label(bundle, image);
      Total& total = totals[{label.target, label.need}];
      if (total.last_bundle != bundle) ++total.bundles;
      total.last_bundle = bundle;
      total.bytes += label.size;
    }
  }
  std::vector<TargetSummary> summaries;
  summaries.reserve(totals.size());
  for (const auto& [key, total] : totals)
    summaries.push_back({std::string(key.first), key.second, total.bundles, total.bytes});
  std::ranges::stable_sort(summaries, {}, sort_key);
  return summaries;
}

}  // namespace gpubin::app
