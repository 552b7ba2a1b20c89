#include "commands/exec/exec.h"

#include "base/errors.h"
#include "commands/check/check.h"
#include "commands/exec/hook_settings.h"
#include "commands/exec/loaded_files.h"
#include "machines/present_gpus.h"
#include "parts/plan.h"

namespace gpubin::app {
namespace {

// A file that cannot be read is passed over, since the program may have removed it.
std::vector<File> open_each(std::span<const std::string> paths) {
  std::vector<File> files;
  for (const std::string& path : paths) {
    try {
      files.push_back(File::open(path));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    }
  }
  return files;
}

bool has_fatbin(const File& file) {
  for (size_t bundle = 0; bundle < file.info().bundle_count; ++bundle) {
    if (file.bundle(bundle).format_id == GPUBIN_FORMAT_FATBIN) return true;
  }
  return false;
}

std::vector<File> linked_files(const std::string& program) {
  InputRequest request;
  request.paths = {program};
  request.with_dependencies = true;
  std::vector<std::string> paths;
  for (const Input& input : find_inputs(request)) {
    if (!input.error) paths.push_back(input.path);
  }
  return open_each(paths);
}

std::map<std::string, std::string> hide_unfit_gpus(const std::string& program,
                                                   std::span<const std::string> folders) {
  std::map<std::string, std::string> settings;
  const std::vector<File> files = linked_files(program);
  for (const std::string_view backend : {kAmdBackend, kNvidiaBackend}) {
    std::vector<File> libraries = files;
    std::erase_if(libraries, [&](const File& file) { return !has_images_for(file, backend); });
    if (libraries.empty()) continue;
    // No side file can stand in for a fatbin.
    const bool is_hooked = std::ranges::none_of(libraries, has_fatbin);
    const Plan plan =
        make_plan(libraries, devices_of(backend), is_hooked ? folders : folders.first(0));
    settings.merge(settings_that_hide(backend, plan.unfit_gpus));
  }
  return settings;
}

// A program that was told to stop has not failed.
bool has_failed(const Ending& ending) {
  constexpr std::array kRequests = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
  return ending.exit_status != 0 && ending.start_error == 0 &&
         std::ranges::count(kRequests, ending.signal) == 0;
}

std::vector<std::string> explain_cuda_code(std::span<const std::string> loaded) {
  CheckRequest request;
  for (const File& file : open_each(loaded)) {
    if (has_fatbin(file)) request.inputs.paths.emplace_back(file.info().name);
  }
  if (request.inputs.paths.empty()) return {};
  const std::vector<Device> gpus = devices_of(kNvidiaBackend);
  if (gpus.empty()) return {};

  const CheckReport report = check(request);
  std::vector<std::string> messages;
  std::vector<Device> unfit;
  for (const FileResult& file : report.files) {
    if (!file.is_judged()) continue;
    for (const GpuResult& result : file.gpus) {
      const auto is_this_kind = [&](Device gpu) { return gpu.info().target == result.target; };
      if (result.passed || std::ranges::none_of(gpus, is_this_kind)) continue;
      messages.push_back(result.explanation);
      std::ranges::copy_if(gpus, std::back_inserter(unfit), is_this_kind);
    }
  }
  if (std::string advice = advice_on_hiding(kNvidiaBackend, unfit); !advice.empty())
    messages.push_back(std::move(advice));
  return messages;
}

}  // namespace

ExecReport exec(const ExecRequest& request) {
  const std::vector<std::string> folders = side_file_folders(request.folders);
  const SignalRelay relay;
  const LoadedFileList loaded;
  std::map<std::string, std::string> settings = hook_settings(folders, loaded.path());
  if (request.hide_unfit_gpus) {
    if (const std::string program = find_program(request.command.front()); !program.empty())
      settings.merge(hide_unfit_gpus(program, folders));
  }

  ExecReport report{relay.run(request.command, settings), {}};
  try {
    if (has_failed(report.ending)) report.messages = explain_cuda_code(loaded.read());
  } catch (const Error& error) {
    report.messages = {fmt::format("cannot check the program's CUDA code: {}", error.what())};
  }
  return report;
}

}  // namespace gpubin::app
