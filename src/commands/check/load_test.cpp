#include "commands/check/load_test.h"

#include "base/errors.h"

namespace gpubin::app {

void run_load_test(const File& file, const Selection& selection, const Program& program,
                   GpuResult& result) {
  const gpubin_selection_info info = selection.info();
  std::string notes;
  for (size_t bundle = 0; bundle < file.info().bundle_count; ++bundle) {
    const gpubin_choice_info choice = selection.choice(bundle);
    if (choice.counts == 0 || choice.runnable_images == 0) continue;
    try {
      const Module module = program.module(bundle);
      const Image image = file.image(bundle, module.info().image);
      for (size_t i = 0; i < image.info().kernel_count; ++i) module.kernel(image.kernel(i).name);
      ++result.loaded_images;
      result.loaded_kernels += image.info().kernel_count;
      if (*module.info().refusals != '\0') {
        notes += fmt::format("\n{}\nThe {} image was loaded instead.", module.info().refusals,
                             file.label(bundle, module.info().image).target);
      }
    } catch (const Error& error) {
      notes += fmt::format("\n{}", error.what());
      if (outcome_of(error.status()) > outcome_of(result.status)) result.status = error.status();
    }
  }

  result.level.uncertain = false;
  if (result.loaded_images == info.runnable_bundles) {
    result.explanation +=
        fmt::format("{}\nLoaded {} and found {}.", notes, counted(result.loaded_images, "image"),
                    counted(result.loaded_kernels, "kernel"));
  } else {
    result.by_design = false;
    result.cause = notes.substr(1);
    result.level.coverage =
        result.loaded_images == 0 ? GPUBIN_COVERAGE_NONE : GPUBIN_COVERAGE_PARTIAL;
    result.explanation = fmt::format("{} did not load on {} ({} of {} loaded){}",
                                     printable(file.info().name), info.target, result.loaded_images,
                                     counted(info.counted_bundles, "bundle"), notes);
  }
}

}  // namespace gpubin::app
