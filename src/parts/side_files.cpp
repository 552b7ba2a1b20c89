#include "parts/side_files.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/errors.h"

namespace gpubin::app {
namespace {

namespace fs = std::filesystem;

std::string refusal(std::string_view error) {
  return fmt::format("refused a side file: {}", error);
}

std::set<fs::path> files_in(const std::string& folder, SideFileMessages& messages) {
  std::set<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    std::error_code ignored;
    if (entry->is_regular_file(ignored)) paths.insert(entry->path());
  }
  if (error) {
    messages.remarks.push_back(fmt::format("cannot read the folder of side files {}: {}",
                                           printable(folder), error.message()));
  }
  return paths;
}

// The error behind a selection's status. It names the file and the place.
std::string first_error(const File& file, const Selection& selection) try {
  const Unpacker unpacker(file);
  for (size_t bundle = 0; bundle < file.info().bundle_count; ++bundle) {
    const gpubin_bundle_info info = file.bundle(bundle);
    if (info.status != GPUBIN_OK) return info.message;
    if (selection.choice(bundle).runnable_images > 0) continue;
    for (size_t image = 0; image < info.image_count; ++image)
      unpacker.image(bundle, image, ImageDepth::BytesOnly);
  }
  return selection.info().explanation;
} catch (const Error& error) {
  return error.what();
}

}  // namespace

BundlePlace BundlePlace::of(const File& file, size_t bundle) {
  const gpubin_file_info info = file.info();
  return {info.soname, info.bundle_count, bundle};
}

SideImage::SideImage(File file, size_t bundle, size_t index)
    : file_(std::move(file)),
      index_(index),
      place_(BundlePlace::of(file_, bundle)),
      name_(printable(file_.info().name)),
      target_(file_.label(bundle, index).target) {
  if (place_.bundle_count > 1) name_ += fmt::format(" (bundle {})", bundle);
}

bool SideImage::read() {
  try {
    if (!contents_ && error_.empty())
      contents_ = std::make_unique<const Contents>(file_.image(place_.bundle, index_));
  } catch (const Error& error) {
    error_ = refusal(error.what());
  }
  return contents_ != nullptr;
}

std::vector<File> open_side_files(std::span<const std::string> folders,
                                  std::span<const File> libraries, SideFileMessages& messages) {
  std::vector<File> files;
  for (const std::string& folder : folders) {
    for (const fs::path& path : files_in(folder, messages)) {
      const auto is_this_file = [&](const File& library) {
        std::error_code ignored;
        return fs::equivalent(path, library.info().name, ignored);
      };
      if (std::ranges::any_of(libraries, is_this_file)) continue;
      try {
        File file = File::open(path);
        if (file.info().bundle_count > 0) files.push_back(std::move(file));
      } catch (const Error& error) {
        // A folder may hold much else, so a file of another kind is no fault.
        (error.status() == GPUBIN_ERROR_UNSUPPORTED ? messages.remarks : messages.refusals)
            .push_back(refusal(error.what()));
      }
    }
  }
  return files;
}

std::vector<SideImage> side_images_for(Device gpu, std::span<const File> side_files,
                                       SideFileMessages& messages) {
  std::vector<SideImage> images;
  for (const File& file : side_files) {
    const Selection selection(file, gpu);
    for (size_t bundle = 0; bundle < file.info().bundle_count; ++bundle) {
      if (selection.choice(bundle).runnable_images == 0) continue;
      // Neither HIP nor libomptarget takes PTX.
      const gpubin_candidate_info best = selection.candidate(bundle, 0);
      if (best.fit != GPUBIN_FIT_JIT) images.emplace_back(file, bundle, best.image);
    }
    const gpubin_selection_info info = selection.info();
    if (info.status != GPUBIN_OK) {
      messages.refusals.push_back(refusal(first_error(file, selection)));
    } else if (info.runnable_bundles == 0) {
      messages.remarks.push_back(fmt::format("the side file {} does not help. {}",
                                             printable(file.info().name), info.cause));
    }
  }
  return images;
}

}  // namespace gpubin::app
