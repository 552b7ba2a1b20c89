// The command line's grammar and help. CLI11 is slow to compile, so only this file includes it.
#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstdio>
#include <functional>
#include <memory>
#include <span>
#include <system_error>

#include "cli/commands.h"
#include "cli/completion/completion.h"
#include "cli/output.h"
#include "support/number.h"
#include "tools/changed_input.h"
#include "tools/standard_streams.h"

namespace gpubin::cli {
namespace {

constexpr const char* kFileHelp = "A program, library, object, archive, bundle or image";
constexpr const char* kJsonHelp = "Print the result as JSON";

void add_reading_options(CLI::App& command, FileOptions& options) {
  constexpr const char* kLimits = "Limits";
  command.add_flag("--scan", options.scan,
                   "Also search plain data for GPU code that no section declares");
  const auto add_limit = [&](const char* name, uint64_t& limit, const char* help) {
    return command.add_option(name, limit, help)->group(kLimits);
  };
  // It is made only for a flag that is given, since that takes longer than defining all the flags.
  const CLI::Validator bytes(
      [](std::string& text) { return CLI::AsSizeValue(/*kb_is_1000=*/true)(text); }, "");
  add_limit("--max-image-size", options.max_image_size,
            "Of a compressed image, unpacked; by default 2GiB")
      ->transform(bytes)
      ->type_name("SIZE");
  add_limit("--max-bundle-size", options.max_bundle_size, "Of a compressed bundle, unpacked; 16GiB")
      ->transform(bytes)
      ->type_name("SIZE");
  add_limit("--max-images", options.max_images, "In a bundle; 4096")->type_name("N");
  add_limit("--max-bundles", options.max_bundles, "Or archive members, in a file; 1048576")
      ->type_name("N");
  add_limit("--max-depth", options.max_depth, "Of containers in containers; 8")->type_name("N");
}

// Adds a flag that may be repeated, and that takes one value each time.
CLI::Option* add_repeated(CLI::App& command, const char* name, const char* type,
                          std::vector<std::string>& values, const char* help) {
  return command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

void add_quiet_flag(CLI::App& command) {
  command.add_flag("-q,--quiet")->description("Print only errors; the exit status is the answer");
}

void add_input_options(CLI::App& command, inspect::InputRequest& inputs) {
  command.add_option("PATH", inputs.paths,
                     "A file, a folder, a package or a container image; - is standard input");
  const auto set_processes = [&inputs](const std::vector<std::string>& words) {
    for (const std::string& word : words) {
      const int pid = internal::parse_number<int>(internal::trimmed(word)).value_or(0);
      if (pid <= 0)
        throw CLI::ValidationError("--pid", fmt::format("\"{}\" is not a process ID", word));
      inputs.processes.push_back(pid);
    }
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--pid", set_processes, "Take the files that this process has loaded; may be repeated")
      ->type_name("PID")
      ->allow_extra_args(false);
  command.add_flag("--deps", inputs.with_dependencies,
                   "Take the shared libraries that it needs too");
  add_repeated(command, "--exclude", "GLOB", inputs.excluded,
               "Leave out files of this name or path; may be repeated");
  command.final_callback([&inputs] {
    if (inputs.paths.empty() && inputs.processes.empty()) throw CLI::RequiredError("PATH or --pid");
  });
}

void define(CLI::App& command, ListOptions& options) {
  add_input_options(command, options.inputs);
  command.add_flag("--images", options.images, "Show each image of each bundle");
  command.add_flag("--kernels", options.kernels, "Show each image's kernels and variables too");
  command.add_flag("--gpus", options.gpus,
                   "Show which GPUs it runs on, and the oldest driver or ROCm that it needs");
  command.add_flag("--json", options.json, kJsonHelp);
  add_quiet_flag(command);
  add_reading_options(command, options.inputs.reading);
  command.footer(R"(Examples:
  gpubin list /usr/lib/x86_64-linux-gnu/librocrand.so.1
  gpubin list --gpus libsolver.so
  gpubin list --kernels kernels.fatbin
  gpubin list torch.whl --exclude "libnccl*"
  gpubin list --json app | jq -r '.files[].bundles[].images[].target')");
}

void define(CLI::App& command, DevicesOptions& options) {
  command.add_flag("--json", options.json, kJsonHelp);
  command.footer(R"(Examples:
  gpubin devices
  gpubin devices --json | jq -r '.devices[].target'
  srun --label --nodes 64 gpubin devices --json >cluster.json)");
}

template <class T>
void add_number(CLI::App& command, const char* name, const char* type, T& value, double least,
                const char* help) {
  static constexpr double kMost = 1e9;
  const auto in_range = [least](const std::string& text) {
    const double number = internal::parse_number<double>(text).value_or(-1);
    return number >= least && number <= kMost
               ? ""
               : fmt::format("{:?} is not a number from {} to {}", text, least, kMost);
  };
  command.add_option(name, value, help)->type_name(type)->check(in_range);
}

void add_runtime_options(CLI::App& command, inspect::MachineRequest& machines) {
  command.add_option("--cuda-driver", machines.cuda_driver, "Assume this driver: 12.4 or 550.54")
      ->type_name("VERSION");
  command.add_option("--rocm", machines.rocm, "Assume this ROCm: 6.2")->type_name("VERSION");
}

void define(CLI::App& command, CheckOptions& options) {
  inspect::CheckRequest& request = options.request;
  add_input_options(command, request.inputs);
  add_repeated(command, "--target", "LIST", request.machines.targets,
               "GPUs that it must run on, present or not; may be repeated.\nWithout it, one of the "
               "GPUs present must do");
  add_repeated(command, "--devices", "FILE", request.machines.saved_devices,
               "Machines that it must run on, as saved from gpubin devices --json");
  add_runtime_options(command, request.machines);
  command.add_flag("--all-devices", request.all_devices, "It must run on every GPU of a machine");
  command.add_flag("--allow-partial", request.allow_partial,
                   "Accept a file of which only some bundles run");
  add_repeated(command, "--allow-partial-in", "GLOB", request.allow_partial_in,
               "Accept that only in files of this name or path; may be repeated");
  command.add_flag("--native-only", request.machines.native_only,
                   "Refuse generic code objects and PTX");
  command
      .add_flag("--load", request.load,
                "Really load each chosen image and find its kernels; needs the device")
      ->excludes("--devices");
  command.add_flag("-v,--verbose", options.verbose,
                   "Explain every answer, and name the kernels that are missing");
  command.add_flag("--json", options.json, kJsonHelp);
  add_quiet_flag(command);
  add_reading_options(command, request.inputs.reading);
  command.footer(R"(Examples:
  gpubin check ./app --deps
  gpubin check libsolver.so --target gfx90a:xnack+ --target H100 --cuda-driver 550
  gpubin check dist/*.whl --target "8.0 8.6 9.0" --native-only
  gpubin check /opt/solver --devices cluster.json
  gpubin check --pid 4242
  docker save solver:1.0 | gpubin check - --target H100

Exits with 0 if every file that holds GPU code runs, 1 if not, and 2 on an error.)");
}

void define(CLI::App& command, ExecOptions& options) {
  command.add_option("PROGRAM", options.program, "The program; its arguments follow it")
      ->required();
  add_repeated(command, "--images", "DIR", options.request.folders,
               "A folder of side files, which hold GPU code that it lacks; may be repeated");
  command.add_flag("--hide-unfit-gpus", options.request.hide_unfit_gpus,
                   "Hide the GPUs that the program, or a library that it links, cannot run on");
  command.footer(R"(Examples:
  gpubin exec -- python3 train.py
  gpubin exec --images /opt/solver/gfx1100 -- ./solver input.dat

Exits as the program does. Side files serve HIP and OpenMP. CUDA code that does not fit is
explained if the program fails.)");
}

void define(CLI::App& command, ExtractOptions& options) {
  inspect::ExtractRequest& request = options.request;
  command.add_option("FILE", options.file, kFileHelp)->required();
  command.add_option("-o,--output", request.folder, "The folder, which is made if need be")
      ->type_name("DIR")
      ->required();
  add_repeated(command, "--target", "LIST", request.targets,
               "Write only the images chosen for these GPUs; may be repeated");
  add_repeated(command, "--image", "TARGET", request.labels,
               "Write the images that list shows with this target; may be repeated");
  command.add_flag("--force", request.replace_existing, "Replace files that exist");
  command.add_flag("--json", options.json, kJsonHelp);
  add_quiet_flag(command);
  add_reading_options(command, options.reading);
  command.footer(R"(Examples:
  gpubin extract libsolver.so -o images
  gpubin extract libsolver.so --target gfx90a --target 9.0 -o images

A name is made of the file's, the bundle's number and the target: libsolver-3-gfx90a_xnack-.hsaco.)");
}

// Adds the flags that say which GPU code is needed.
void add_fleet_options(CLI::App& command, inspect::MachineRequest& machines, bool& with_fallback) {
  add_repeated(command, "--target", "LIST", machines.targets,
               "GPUs that it must run on; may be repeated");
  add_repeated(command, "--devices", "FILE", machines.saved_devices,
               "Machines that it must run on, as saved from gpubin devices --json");
  add_runtime_options(command, machines);
  command.add_flag("--keep-ptx", with_fallback,
                   "Keep the PTX or SPIR-V that later GPUs would need");
}

void define(CLI::App& command, SizeOptions& options) {
  inspect::SizeRequest& request = options.request;
  add_input_options(command, request.inputs);
  add_fleet_options(command, request.machines, request.with_fallback);
  command.add_flag("--kernels", request.with_kernels, "Show the largest templates and kernels too");
  add_number(command, "--top", "N", options.top, 0,
             "Show this many files and kernels, or all with 0; by default 10");
  command.add_flag("--json", options.json, kJsonHelp);
  add_quiet_flag(command);
  add_reading_options(command, request.inputs.reading);
  command.footer(R"(Examples:
  gpubin size libsolver.so
  gpubin size torch.whl --target A100,H100
  gpubin size libsolver.so --target MI300X --kernels)");
}

void define(CLI::App& command, DiffOptions& options) {
  inspect::DiffRequest& request = options.request;
  command.add_option("OLD", request.old_path, "A file, a folder, a package or a container image")
      ->required();
  command.add_option("NEW", request.new_path, "Its next release")->required();
  add_repeated(command, "--exclude", "GLOB", request.excluded,
               "Leave out files of this name or path; may be repeated");
  command.add_flag("-v,--verbose", options.verbose, "Show every change, and not only a summary");
  command.add_flag("--json", options.json, kJsonHelp);
  add_quiet_flag(command);
  add_reading_options(command, request.reading);
  command.footer(R"(Examples:
  gpubin diff libsolver.so.1.4 libsolver.so.1.5
  gpubin diff solver-1.4.whl solver-1.5.whl --json | jq .lost_kernels

Exits with 1 if a GPU or a kernel was lost, or if a newer driver or ROCm is needed.)");
}

void define(CLI::App& command, PruneOptions& options) {
  inspect::PruneRequest& request = options.request;
  command
      .add_option("PATH", request.path,
                  "A program, library, object, archive, bundle, folder or wheel")
      ->required();
  command.add_option("-o,--output", request.output, "The copy to write, or a folder to put it in")
      ->type_name("FILE")
      ->required();
  add_fleet_options(command, request.machines, request.with_fallback);
  CLI::Option* compress = command.add_flag(
      "--compress", request.compress, "Compress with zstd, which needs driver 550 or ROCm 6.2");
  command.add_option("--level", request.compression_level, "Of zstd, from 1 to 19; by default 3")
      ->type_name("N")
      ->needs(compress);
  add_repeated(command, "--exclude", "GLOB", request.excluded,
               "Copy files of this name or path as they are; may be repeated");
  command.add_flag("--force", request.replace_existing, "Replace a file that exists");
  command.add_flag("--json", options.json, kJsonHelp);
  add_quiet_flag(command);
  add_reading_options(command, request.reading);
  command.footer(R"(Examples:
  gpubin prune libsolver.so --target A100,H100 -o small/libsolver.so
  gpubin prune torch.whl --target H100 --compress --cuda-driver 550 -o dist/
  gpubin prune /opt/solver --devices cluster.json -o /opt/solver-small

The input is never changed. Exits with 1, and writes nothing, if it has no code for one of the GPUs.)");
}

void define(CLI::App& command, RunOptions& options) {
  command.add_option("FILE", options.file, "The file that holds the kernel")->required();
  command.add_option("KERNEL", options.kernel, "Its name, or a part that is unique")->required();
  command.add_option("ARG", options.arguments, "Its arguments, in order; see below");
  command
      .add_option("--device", options.device,
                  "An index, a backend or a target; by default the best")
      ->type_name("DEVICE");
  command.add_option("--bundle", options.bundle, "Look only in this bundle")->type_name("N");
  command.add_option("--grid", options.grid, "Blocks; by default 1")->type_name("X[,Y[,Z]]");
  command.add_option("--block", options.block, "Threads in a block; by default 1")
      ->type_name("X[,Y[,Z]]");
  command.add_option("--shared", options.shared, "Dynamic shared memory, such as 48K")
      ->type_name("SIZE");
  command.add_option("--cluster", options.cluster, "Blocks in a cluster, on NVIDIA from sm_90")
      ->type_name("X[,Y[,Z]]");
  command.add_flag("--cooperative", options.cooperative,
                   "Keep all blocks on the device at once, for grid.sync()");
  command.add_option("--stack", options.stack, "Each thread's stack, for a kernel that recurses")
      ->type_name("SIZE");
  command.add_option("--heap", options.heap, "All that the kernel can take with malloc")
      ->type_name("SIZE");
  add_repeated(command, "--set", "NAME=ARG", options.settings,
               "Set a variable first, as in factor=f32=2.5; may be repeated");
  command.add_option("--image", options.image, "Use the image for this target, not the best")
      ->type_name("TARGET");
  command.add_flag("--native-only", options.native_only, "Refuse generic code objects and PTX");
  command.add_flag("--without-services", options.without_services,
                   "Launch even a kernel that needs something which it will not get");
  add_number(command, "--repeat", "N", options.repeat, 1, "Launch N times, and give the timings");
  add_number(command, "--timeout", "SECONDS", options.timeout, 0,
             "Give up on a launch after this long");
  add_repeated(
      command, "--output", "FILE", options.outputs,
      "Save the next output as text, as FILE.npy, or as bytes with raw@FILE; may be repeated");
  add_repeated(command, "--expect", "VALUES", options.expected,
               "Exit with 1 unless the next output is 1,2,3 or @FILE; may be repeated");
  add_number(command, "--tolerance", "X", options.tolerance, 0,
             "How far from what is expected a number may be");
  add_number(command, "--relative-tolerance", "X", options.relative_tolerance, 0,
             "And how much further, as a share of what is expected");
  command.add_flag("--json", options.json, kJsonHelp);
  add_reading_options(command, options.reading);
  command.footer(R"(Arguments:
  i32=4              a value; the types are i8 to i64, u8 to u64, f16, bf16, f32 and f64
  in:f32=1,2,3       a buffer that the kernel reads
  inout:i32=@FILE    one that is printed afterwards, from a file of numbers or of raw bytes
  in=@FILE.npy       one from NumPy, which records its type
  out:f32:1024       one of 1024 zeros that is printed afterwards; 1K and 32x32 also work
  '{i8=1 f64=2.5}'   a struct, whose fields may be values, arrays, buffers and structs

Examples:
  gpubin run libsolver.so scale --grid 4 --block 256 inout:f32=@y.txt f32=2.5 i32=1000
  gpubin run k.fatbin square --repeat 100 inout:f32=1,2 --expect 1,4 --tolerance 1e-6
  gpubin run ./openmp-app saxpy --device host u64=0 i32=3 inout:f32=1,2,3

An OpenMP region takes u64=0 before the values that it captures or, from clang 23, after them.)");
}

// The command that the arguments chose.
struct Invocation {
  std::function<Exit()> run;
  bool json = false;      // Whether a failure is to be printed as JSON too.
  std::span<char*> rest;  // The words that were not parsed.
};

// Parsing stops at the first mistake, which may come before --json, so this looks at the raw words.
bool has_flag(int argc, char** argv, std::string_view flag) {
  for (const std::string_view word : std::span(argv, static_cast<size_t>(argc)).subspan(1)) {
    if (word == "--") break;
    if (word == flag) return true;
  }
  return false;
}

// A command's flags are defined only when it is chosen. Defining those of every command would take
// as long as listing a file.
template <class Options>
void add_command(CLI::App& app, const char* name, const char* help, Exit (*run)(const Options&),
                 Invocation& chosen) {
  CLI::App* command = app.add_subcommand(name, help);
  command->preparse_callback([command, run, &chosen](size_t /*words*/) {
    const auto options = std::make_shared<Options>();
    define(*command, *options);
    chosen.run = [command, run, options, &chosen] {
      chosen.json = options->json;
      if (const CLI::Option* quiet = command->get_option_no_throw("--quiet"); quiet && *quiet)
        become_quiet();
      if constexpr (requires { options->rest; })
        options->rest.assign(chosen.rest.begin(), chosen.rest.end());
      return run(*options);
    };
  });
}

// Gives the completion scripts the commands or, once one is chosen, its flags.
void complete(CLI::App& app, const std::vector<std::string>& words) {
  std::vector<Completable> choices;
  const CLI::App* chosen = &app;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (words.size() <= 1) choices.push_back({command->get_name(), command->get_description()});
    if (words.size() > 1 && words.front() == command->get_name()) chosen = command;
  }
  try {
    if (chosen != &app) app.parse(words.front() + " --help");
  } catch (const CLI::Success&) {  // NOLINT(bugprone-empty-catch): parsing has defined the flags.
  }
  bool takes_paths = false;
  for (const CLI::Option* option : chosen->get_options()) {
    takes_paths |= option->get_positional();
    // A check on the value may add to the type's name, after a colon.
    std::string type = option->get_items_expected_max() == 0 ? "" : option->get_type_name();
    type = type.substr(0, type.find(':'));
    for (const std::string& name : option->get_lnames())
      choices.push_back({"--" + name, option->get_description(), type});
    for (const std::string& name : option->get_snames())
      choices.push_back({"-" + name, option->get_description(), type});
  }
  print_completions(words, choices, takes_paths);
}

Exit dispatch(int argc, char** argv, Invocation& command) {
  CLI::App app("Lists, checks and runs the GPU code in HIP, OpenMP and CUDA binaries.", "gpubin");
  app.set_version_flag("--version", std::string("gpubin ") + gpubin_version());
  app.require_subcommand(0, 1);
  add_command(app, "list", "Show which targets a file holds code for, and where it runs", list,
              command);
  add_command(app, "devices", "Show this machine's devices, and why any are missing", devices,
              command);
  add_command(app, "check", "Say whether software will run on a GPU and, if not, why", check,
              command);
  add_command(app, "exec", "Run a program with GPU code from side files, and explain a mismatch",
              exec, command);
  add_command(app, "extract", "Write a file's images, unpacked, to a folder", extract, command);
  add_command(app, "size", "Show how many bytes each target and kernel takes", size, command);
  add_command(app, "diff", "Show what changed in the GPU code between two releases", diff, command);
  add_command(app, "prune", "Write a copy that holds only the code that some GPUs need", prune,
              command);
  add_command(app, "run", "Launch a kernel and print its outputs", run, command);
  app.footer(R"(Examples:
  gpubin list libsolver.so
  gpubin check libsolver.so --target gfx90a
  gpubin run --help)");

  if (argc > 1 && std::string_view(argv[1]) == "--complete") {
    complete(app, {argv + 2, argv + argc});
    return Exit::Yes;
  }
  const std::span words(argv, static_cast<size_t>(argc));
  command.rest = words.subspan(count_own_words(words));
  argc -= static_cast<int>(command.rest.size());
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Exit::Yes;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    command.json = has_flag(argc, argv, "--json") && !has_flag(argc, argv, "--quiet") &&
                   !has_flag(argc, argv, "-q");
    throw invalid_argument("{}\nSee gpubin {}--help.", printable_lines(error.what()),
                           chosen.empty() ? "" : chosen.front()->get_name() + " ");
  }

  if (command.run) return command.run();
  std::fputs(app.help().c_str(), stderr);
  return Exit::Error;
}

Exit dispatch_and_flush(int argc, char** argv) {
  Invocation command;
  try {
    const Exit status = dispatch(argc, argv, command);
    if (std::fflush(result_stream()) == 0 && std::ferror(result_stream()) == 0) return status;
    print_message("cannot write the result: " + std::generic_category().message(errno));
  } catch (const Error& error) {
    print_failure(error, command.json);
    return outcome_of(error.status());
  } catch (const std::bad_alloc&) {
    print_failure({GPUBIN_ERROR_OUT_OF_MEMORY, "out of memory"}, command.json);
  } catch (const std::exception& error) {
    print_failure({GPUBIN_ERROR_INTERNAL, printable_lines(error.what())}, command.json);
  }
  return Exit::Error;
}

}  // namespace
}  // namespace gpubin::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only if reporting an error fails too
int main(int argc, char** argv) {
  gpubin::internal::reserve_closed_standard_streams();
  gpubin::internal::exit_if_an_input_changes("gpubin: ");
  return static_cast<int>(gpubin::cli::dispatch_and_flush(argc, argv));
}
