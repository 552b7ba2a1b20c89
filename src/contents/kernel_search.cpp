#include "contents/kernel_search.h"

#include <map>

#include "base/errors.h"

namespace gpubin::app {
namespace {

KernelNames matching(KernelNames names, const std::string& part) {
  std::erase_if(names, [&](const auto& kernel) {
    const auto& [name, demangled] = kernel;
    return name.find(part) == std::string::npos && demangled.find(part) == std::string::npos;
  });
  return names;
}

std::string list_first_few(const KernelNames& names) {
  constexpr size_t kMostShown = 10;
  std::string text;
  size_t shown = 0;
  for (const auto& [name, demangled] : names) {
    if (shown++ == kMostShown)
      return text + fmt::format("\n  and {} more", names.size() - kMostShown);
    text += "\n  " + printable(demangled);
  }
  return text;
}

}  // namespace

KernelNames kernel_names(const File& file, const Selection& selection, bool runnable,
                         std::optional<size_t> only_bundle) {
  KernelNames names;
  for (size_t bundle = 0; bundle < file.info().bundle_count; ++bundle) {
    const gpubin_choice_info choice = selection.choice(bundle);
    if (bundle != only_bundle.value_or(bundle) || file.bundle(bundle).image_count == 0 ||
        choice.counts == 0 || (choice.runnable_images > 0) != runnable)
      continue;
    // If no image runs, read the largest. A source file may compile to nothing for some GPUs.
    size_t index = selection.candidate(bundle, 0).image;
    for (size_t other = 0; !runnable && other < file.bundle(bundle).image_count; ++other) {
      if (file.label(bundle, other).size > file.label(bundle, index).size) index = other;
    }
    const Image image = file.image(bundle, index);
    for (size_t i = 0; i < image.info().kernel_count; ++i)
      names.emplace(image.kernel(i).name, image.kernel(i).demangled_name);
  }
  return names;
}

FoundKernel find_kernel(const File& file, Device device, const SelectOptions& options,
                        const std::string& wanted, std::optional<size_t> bundle) {
  const Program program(file, device, options);
  const auto load = [&](const std::string& name) {
    return FoundKernel{bundle ? program.module(*bundle).kernel(name) : program.kernel(name), name};
  };
  try {
    return load(wanted);
  } catch (const Error& error) {
    if (error.status() != GPUBIN_ERROR_NOT_FOUND) throw;
  }

  const Selection selection(file, device, options);
  const KernelNames runnable = kernel_names(file, selection, true, bundle);
  KernelNames matches = matching(runnable, wanted);
  // A kernel that cannot run here is still looked for, so that the error can say why.
  if (matches.empty()) matches = matching(kernel_names(file, selection, false, bundle), wanted);
  if (matches.size() == 1) return load(matches.begin()->first);

  const std::string name = printable(file.info().name);
  if (matches.empty()) {
    throw Error(GPUBIN_ERROR_NOT_FOUND,
                fmt::format("{} has no kernel like {:?}{}{}", name, wanted,
                            runnable.empty() ? "" : "; it has:", list_first_few(runnable)));
  }
  throw Error(GPUBIN_ERROR_AMBIGUOUS, fmt::format("{} has {} kernels like {:?}:{}", name,
                                                  matches.size(), wanted, list_first_few(matches)));
}

}  // namespace gpubin::app
