#include "contents/needed_images.h"

#include <map>
#include <set>

namespace gpubin::app {
namespace {

// A fatbin may have an entry that describes the others, and that names no GPU.
bool is_for_a_gpu(const char* target) {
  const gpubin_processor_info processor = processor_info(target);
  return processor.number != 0 || processor.is_portable != 0;
}

// Returns the best portable image that this GPU runs, or else the one that serves the most GPUs.
std::optional<size_t> fallback_image(const File& file, const Selection& selection, size_t bundle) {
  std::map<unsigned, size_t> by_first_gpu;
  for (size_t rank = 0; rank < file.bundle(bundle).image_count; ++rank) {
    const size_t image = selection.candidate(bundle, rank).image;
    const gpubin_processor_info processor = processor_info(file.label(bundle, image).target);
    if (processor.is_portable == 0 || has_reason(selection, bundle, rank, "other_vendor")) continue;
    if (rank < selection.choice(bundle).runnable_images) return image;
    by_first_gpu.emplace(processor.number, image);
  }
  if (by_first_gpu.empty()) return std::nullopt;
  return by_first_gpu.begin()->second;
}

}  // namespace

std::vector<size_t> chosen_images(const File& file, const Selection& selection, size_t bundle) {
  std::vector<size_t> images;
  // A linker takes machine code or, with link-time optimisation, IR. So the best of each stays.
  std::set<gpubin_need> needs;
  const size_t runnable = selection.choice(bundle).runnable_images;
  for (size_t rank = 0; rank < file.bundle(bundle).image_count; ++rank) {
    const gpubin_candidate_info candidate = selection.candidate(bundle, rank);
    const bool may_be_taken =
        rank < runnable ? candidate.uncertain != 0 ||
                              (!needs.contains(GPUBIN_NEED_NOTHING) &&
                               needs.insert(file.label(bundle, candidate.image).need).second)
                        // This is for the GPU, but of a kind that only its vendor knows.
                        : has_reason(selection, bundle, rank, "not_loadable");
    if (may_be_taken) images.push_back(candidate.image);
  }
  return images;
}

ImageFlags needed_images(const File& file, std::span<const Selection> selections,
                         bool with_fallback) {
  ImageFlags needed(file.info().bundle_count);
  for (size_t bundle = 0; bundle < needed.size(); ++bundle) {
    std::vector<bool>& flags = needed[bundle];
    for (size_t image = 0; image < file.bundle(bundle).image_count; ++image)
      flags.push_back(!is_for_a_gpu(file.label(bundle, image).target));
    for (const Selection& selection : selections) {
      for (const size_t image : chosen_images(file, selection, bundle)) flags[image] = true;
      if (!with_fallback) continue;
      if (const auto image = fallback_image(file, selection, bundle)) flags[*image] = true;
    }
  }
  return needed;
}

bool has_reason(const Selection& selection, size_t bundle, size_t rank, std::string_view code) {
  for (size_t index = 0; index < selection.candidate(bundle, rank).reason_count; ++index) {
    if (selection.reason(bundle, rank, index).code == code) return true;
  }
  return false;
}

}  // namespace gpubin::app
