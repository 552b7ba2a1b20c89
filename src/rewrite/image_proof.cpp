#include "rewrite/image_proof.h"

#include "base/errors.h"
#include "base/parallel.h"

namespace gpubin::app {
namespace {

// One bundle of one of the two files.
class BundleView {
 public:
  BundleView(const SelectedFile& selected, size_t bundle) : selected_(selected), bundle_(bundle) {
    for (size_t image = 0; image < selected.needed[bundle].size(); ++image) {
      if (selected.needed[bundle][image]) needed_.push_back(image);
    }
  }

  bool is_empty() const { return selected_.needed[bundle_].empty(); }
  size_t needed_count() const { return needed_.size(); }
  gpubin_image_label label(size_t place) const {
    return selected_.file.label(bundle_, needed_[place]);
  }

  // Gives each chosen image as its place among those that are needed.
  std::vector<size_t> choices(size_t gpu) const {
    std::vector<size_t> places = chosen_images(selected_.file, selected_.selections[gpu], bundle_);
    for (size_t& place : places)
      place = static_cast<size_t>(std::ranges::lower_bound(needed_, place) - needed_.begin());
    return places;
  }

  bool is_lacking(size_t gpu) const {
    const gpubin_choice_info choice = selected_.selections[gpu].choice(bundle_);
    return choice.counts != 0 && choice.runnable_images == 0;
  }

  // Gives nothing if the image shares its stream with others.
  std::optional<std::string_view> stored(size_t place) const {
    const gpubin_bundle_info bundle = selected_.file.bundle(bundle_);
    const gpubin_image_label image = label(place);
    if (image.compression_id != GPUBIN_COMPRESSION_NONE && bundle.format_id != GPUBIN_FORMAT_FATBIN)
      return std::nullopt;
    return or_throw(selected_.bytes.slice(image.offset, image.stored_size, "an image")).text();
  }

  Image unpacked(size_t place) const {
    return unpacker_.image(bundle_, needed_[place], ImageDepth::BytesOnly);
  }

 private:
  const SelectedFile& selected_;
  size_t bundle_;
  std::vector<size_t> needed_;
  Unpacker unpacker_{selected_.file};
};

std::string_view bytes_of(const Image& image) {
  return {static_cast<const char*>(image.info().data), image.info().size};
}

// An image that is stored as it was need not be unpacked.
bool is_same_image(const BundleView& was, const BundleView& is, size_t place) {
  const gpubin_image_label old_label = was.label(place);
  const gpubin_image_label new_label = is.label(place);
  if (std::string_view(old_label.target) != new_label.target || old_label.size != new_label.size)
    return false;
  const std::optional<std::string_view> stored = was.stored(place);
  if (stored && old_label.compression_id == new_label.compression_id && stored == is.stored(place))
    return true;
  return bytes_of(was.unpacked(place)) == bytes_of(is.unpacked(place));
}

bool is_same_bundle(const SelectedFile& before, const SelectedFile& after, size_t bundle) {
  const BundleView was(before, bundle);
  const BundleView is(after, bundle);
  if (was.needed_count() != is.needed_count()) return false;
  for (size_t gpu = 0; gpu < before.selections.size(); ++gpu) {
    if (was.choices(gpu) != is.choices(gpu)) return false;
    // A bundle that was emptied no longer counts.
    if (was.is_lacking(gpu) != is.is_lacking(gpu) && !is.is_empty()) return false;
  }
  for (size_t place = 0; place < was.needed_count(); ++place) {
    if (!is_same_image(was, is, place)) return false;
  }
  return true;
}

}  // namespace

std::optional<std::string> image_difference(const SelectedFile& before, const SelectedFile& after) {
  if (before.needed.size() != after.needed.size()) {
    return fmt::format("it has {} in place of {}", counted(after.needed.size(), "bundle"),
                       before.needed.size());
  }
  std::vector<uint8_t> is_same(before.needed.size());
  internal::parallel_for(is_same.size(), [&](size_t bundle) {
    is_same[bundle] = is_same_bundle(before, after, bundle) ? 1 : 0;
  });
  const auto different = std::ranges::find(is_same, 0);
  if (different == is_same.end()) return std::nullopt;
  return fmt::format("bundle {} gives other images", different - is_same.begin());
}

}  // namespace gpubin::app
