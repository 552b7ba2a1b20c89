#include "commands/size/size.h"

#include <map>
#include <mutex>

#include "contents/kernel_bytes.h"
#include "contents/kernel_name.h"
#include "contents/needed_images.h"
#include "contents/scan_hint.h"
#include "contents/stored_bytes.h"
#include "inputs/describe_files.h"

namespace gpubin::app {
namespace {

template <class Row>
std::vector<Row> largest_first(const std::map<std::string_view, Row>& by_name) {
  std::vector<Row> rows;
  rows.reserve(by_name.size());
  for (const auto& [name, row] : by_name) rows.push_back(row);
  std::ranges::stable_sort(rows, std::greater(), &Row::stored_bytes);
  return rows;
}

// Adds up sizes. The names that it is given must outlive it.
class Tally {
 public:
  void add_target(std::string_view target, const TargetSize& more) {
    TargetSize& row = targets_[target];
    if (row.images == 0) row.target = target;
    row.images += more.images;
    row.stored_bytes += more.stored_bytes;
    row.unpacked_bytes += more.unpacked_bytes;
    row.needed_bytes += more.needed_bytes;
  }

  void add_kernel(const std::string& name, uint64_t bytes) { kernels_[name] += bytes; }
  void add_outside_kernels(uint64_t bytes) { outside_kernels_ += bytes; }

  Sizes sizes() const {
    Sizes sizes;
    sizes.targets = largest_first(targets_);
    sizes.outside_kernels_bytes = outside_kernels_;
    for (const TargetSize& row : sizes.targets) {
      sizes.stored_bytes += row.stored_bytes;
      sizes.needed_bytes += row.needed_bytes;
    }
    std::map<std::string_view, CodeSize> kernels;
    std::map<std::string_view, CodeSize> templates;
    for (const auto& [name, bytes] : kernels_) {
      kernels[name] = {name, 1, bytes};
      const std::string_view family = template_of(name);
      CodeSize& row = templates.try_emplace(family, CodeSize{std::string(family), 0}).first->second;
      ++row.kernels;
      row.stored_bytes += bytes;
    }
    sizes.kernels = largest_first(kernels);
    sizes.templates = largest_first(templates);
    return sizes;
  }

 private:
  std::map<std::string_view, TargetSize> targets_;
  std::map<std::string, uint64_t> kernels_;
  uint64_t outside_kernels_ = 0;
};

// `needed` is empty if there are no GPUs.
void add_targets(const File& file, const ImageFlags& needed, Tally& tally) {
  for (size_t bundle = 0; bundle < file.info().bundle_count; ++bundle) {
    if (const gpubin_bundle_info info = file.bundle(bundle); info.status != GPUBIN_OK)
      throw Error(info.status, info.message);
    const std::vector<uint64_t> stored = stored_bytes(file, bundle);
    for (size_t image = 0; image < stored.size(); ++image) {
      const gpubin_image_label label = file.label(bundle, image);
      const bool is_needed = !needed.empty() && needed[bundle][image];
      tally.add_target(label.target,
                       {"", 1, stored[image], label.size, is_needed ? stored[image] : 0});
    }
  }
}

void add_kernels(const File& file, const ImageFlags& needed, Tally& tally, ProgressMeter& meter) {
  std::mutex mutex;
  internal::parallel_for(file.info().bundle_count, [&](size_t bundle) {
    const Unpacker unpacker(file);
    const std::vector<uint64_t> stored = stored_bytes(file, bundle);
    for (size_t index = 0; index < stored.size(); ++index) {
      if (!needed.empty() && !needed[bundle][index]) continue;
      meter.keep_alive(file.info().name);
      const Image image = unpacker.image(bundle, index);
      std::map<std::string, uint64_t> shares;
      uint64_t left = stored[index];
      for (size_t kernel = 0; const uint64_t bytes : kernel_bytes(image)) {
        const uint64_t share = share_of(stored[index], bytes, image.info().size);
        shares[readable_name(image.kernel(kernel++).demangled_name)] += share;
        left -= share;
      }
      const std::scoped_lock lock(mutex);
      for (const auto& [name, share] : shares) tally.add_kernel(name, share);
      tally.add_outside_kernels(left);
    }
  });
}

FileSize measure(const File& file, const SizeRequest& request, std::span<const Gpu> gpus,
                 ProgressMeter& meter) {
  FileSize result;
  result.path = file.info().name;
  result.bytes_worth_scanning = bytes_worth_scanning(file);
  const std::vector<Selection> selections = select_for_each(file, gpus);
  for (size_t index = 0; index < gpus.size(); ++index) {
    const gpubin_selection_info info = selections[index].info();
    if (info.has_kernels != 0 && info.coverage == GPUBIN_COVERAGE_NONE)
      result.unserved_gpus.push_back(gpus[index].label);
  }
  const ImageFlags needed =
      gpus.empty() ? ImageFlags() : needed_images(file, selections, request.with_fallback);
  Tally tally;
  add_targets(file, needed, tally);
  if (request.with_kernels) add_kernels(file, needed, tally, meter);
  result.sizes = tally.sizes();
  return result;
}

}  // namespace

SizeReport measure_sizes(const SizeRequest& request, const ProgressCallback& on_progress) {
  const MachineRequest& machines = request.machines;
  SizeReport report;
  if (!machines.targets.empty() || !machines.saved_devices.empty()) {
    report.gpus = find_fleet(machines).gpus;
  } else if (machines.cuda_driver || machines.rocm || request.with_fallback) {
    throw Error(GPUBIN_ERROR_INVALID_ARGUMENT,
                "--cuda-driver, --rocm and --keep-ptx need --target or --devices");
  }
  report.files = describe_files<FileSize>(
      request.inputs, on_progress, [&](const File& file, const Origin&, ProgressMeter& meter) {
        return measure(file, request, report.gpus, meter);
      });
  std::erase_if(report.files,
                [](const FileSize& file) { return !file.error && file.sizes.targets.empty(); });

  std::vector<const Sizes*> parts;
  parts.reserve(report.files.size());
  for (const FileSize& file : report.files) parts.push_back(&file.sizes);
  report.total = sum_of(parts);
  if (!report.files.empty()) report.outcome = Outcome::Yes;
  if (std::ranges::any_of(report.files, [](const FileSize& file) { return !!file.error; }))
    report.outcome = Outcome::Error;
  return report;
}

Sizes sizes_by_target(const File& file) {
  Tally tally;
  add_targets(file, {}, tally);
  return tally.sizes();
}

Sizes sum_of(std::span<const Sizes* const> parts) {
  Tally tally;
  for (const Sizes* part : parts) {
    for (const TargetSize& row : part->targets) tally.add_target(row.target, row);
    for (const CodeSize& row : part->kernels) tally.add_kernel(row.name, row.stored_bytes);
    tally.add_outside_kernels(part->outside_kernels_bytes);
  }
  return tally.sizes();
}

}  // namespace gpubin::app
