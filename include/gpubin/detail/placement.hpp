// Decides on which devices and images a test runs, for gpubin/testing.hpp and for the pytest
// plugin. Do not include it yourself.
#ifndef GPUBIN_DETAIL_PLACEMENT_HPP
#define GPUBIN_DETAIL_PLACEMENT_HPP

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <gpubin/gpubin.hpp>
#include <optional>
#include <ostream>
#include <set>

namespace gpubin::testing {

// Where one run of a test takes place; or, with no device, why there is none.
struct Placement {
  std::string name;  // "amdgpu0", "cuda0_compute_80", "no_device".
  std::optional<File> file{};
  std::optional<Device> device{};
  SelectOptions options{};
  std::string reason{};
  bool is_failure = false;

  friend std::ostream& operator<<(std::ostream& out, const Placement& placement) {
    return out << placement.name;
  }
};

namespace detail {

inline File open(const File& file) { return file; }
inline File open(const std::string& path) { return File::open(path); }

inline bool gpu_is_required() {
  const char* value = std::getenv("GPUBIN_REQUIRE_GPU");
  return value && *value != '\0' && std::string(value) != "0";
}

inline std::set<std::string> runnable_targets(const File& file, const Selection& selection) {
  std::set<std::string> targets;
  for (size_t bundle = 0; bundle < file.info().bundle_count; ++bundle) {
    const gpubin_choice_info choice = selection.choice(bundle);
    for (size_t rank = 0; choice.counts != 0 && rank < choice.runnable_images; ++rank) {
      targets.insert(file.label(bundle, selection.candidate(bundle, rank).image).target);
    }
  }
  return targets;
}

// A test's name takes only letters, digits and underscores.
inline std::string identifier(const std::string& text) {
  std::string name;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '+') {
      name += "_on";
    } else if (text[i] == '-' && (i + 1 == text.size() || text[i + 1] == ':')) {
      name += "_off";
    } else {
      name += std::isalnum(static_cast<unsigned char>(text[i])) != 0 ? text[i] : '_';
    }
  }
  return name;
}

inline std::string why_no_devices() {
  std::string reasons;
  for (const gpubin_backend_info& backend : backends()) {
    if (backend.device_count == 0)
      reasons.append(backend.name).append(" has no device: ").append(backend.reason).append("\n");
  }
  return reasons;
}

inline std::vector<Placement> place(const File& file, bool each_image,
                                    const SelectOptions& options) {
  std::vector<Placement> found;
  std::string reasons;
  bool on_a_gpu = false;
  size_t index = 0;
  for (const Device device : devices()) {
    const std::string name = identifier(device.info().backend) + std::to_string(index++);
    const Selection selection(file, device, options);
    const auto info = selection.info();
    if (info.status != GPUBIN_OK) throw Error(info.status, info.explanation);
    if (file.info().bundle_count == 0) throw Error(GPUBIN_ERROR_NO_GPU_CODE, info.explanation);
    if (info.coverage == GPUBIN_COVERAGE_NONE) {
      reasons.append(info.explanation).append("\n");
      continue;
    }
    on_a_gpu = on_a_gpu || device.info().is_gpu != 0;
    for (const std::string& image :
         each_image ? runnable_targets(file, selection) : std::set<std::string>{""}) {
      found.push_back(
          {image.empty() ? name : name + "_" + identifier(image), file, device, options});
      if (!image.empty()) found.back().options.only_image = image;
    }
  }
  if (on_a_gpu || (!found.empty() && !gpu_is_required())) return found;
  reasons += why_no_devices();
  if (gpu_is_required()) reasons += "GPUBIN_REQUIRE_GPU is set, and no GPU can run this.";
  found.push_back({"no_device", {}, {}, options, reasons, gpu_is_required()});
  return found;
}

}  // namespace detail

// `source` is a function that returns a path or a File. placements() never throws, since GoogleTest
// calls it before any test runs.
template <class Source>
std::vector<Placement> placements(Source source, bool each_image,
                                  const SelectOptions& options = {}) {
  try {
    return detail::place(detail::open(source()), each_image, options);
  } catch (const Error& error) {
    return {{"unreadable", {}, {}, options, error.what(), true}};
  }
}

}  // namespace gpubin::testing

#endif  // GPUBIN_DETAIL_PLACEMENT_HPP
