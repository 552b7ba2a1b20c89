// Every fix that is offered is carried out, with a real compiler if it is a rebuild, and the file
// must then run. It covers both vendors, and is here because it needs nvcc.
#include <map>
#include <optional>

#include "support/containers.h"
#include "support/process.h"
#include "support/property.h"

namespace test {
namespace {

struct Case {
  std::string bytes;
  std::string gpu;
  gpubin::SelectOptions options{.vendor_runtime = true};

  gpubin::Selection select() const { return {open_bytes(bytes), gpu, options}; }
};

std::map<std::string, std::string> details_of(const gpubin_statement_info& fix) {
  std::map<std::string, std::string> details;
  for (const char* const* detail = fix.details; *detail; ++detail) {
    const std::string pair = *detail;
    details[pair.substr(0, pair.find('='))] = pair.substr(pair.find('=') + 1);
  }
  return details;
}

std::string built_with(const Strings& compiler, const std::string& flags) {
  static std::map<std::string, std::string> built;
  if (!built.contains(flags)) {
    Strings command = compiler;
    std::ranges::copy(split(flags, ' '), std::back_inserter(command));
    const std::string output = scratch_folder() / "rebuilt";
    command.insert(command.end(),
                   {write_scratch("k.cu", "__attribute__((global)) void k(int* y) { *y = 1; }"),
                    "-o", output});
    const Outcome outcome = execute(command);
    if (outcome.status != 0) throw std::runtime_error(flags + ": " + outcome.err);
    built[flags] = read_file(output);
  }
  return built[flags];
}

// Returns false if the fix needs a toolkit or a source that is not here.
bool apply(const gpubin_statement_info& fix, Case& input) {
  const std::string code = fix.code;
  std::map<std::string, std::string> details = details_of(fix);
  if (code == "newer_driver" || code == "older_driver") {
    input.options.cuda_driver = details["cuda"];
  } else if (code == "newer_rocm") {
    input.options.rocm = details["rocm"];
  } else if (code == "set_xnack") {
    input.gpu.back() = details["value"] == "1" ? '+' : '-';
  } else if (code == "rebuild" && details["flags"].starts_with("--offload-arch")) {
    input.bytes = built_with({llvm_tool("clang"), "-x", "hip", "-nogpulib", "-nogpuinc", "-O1",
                              "--cuda-device-only", "--gpu-bundle-output"},
                             details["flags"]);
  } else if (code == "rebuild" && details["flags"].starts_with("-gencode") &&
             !details.contains("newest_cuda")) {
    input.bytes = built_with({std::string(paths::kCudaBin) + "/nvcc", "-fatbin"}, details["flags"]);
  } else {
    return false;
  }
  return true;
}

// Counts, by code, the fixes that were carried out and cured the file.
void try_fixes(const Case& input, std::map<std::string, size_t>& cures) {
  const gpubin::Selection selection = input.select();
  const gpubin_selection_info info = selection.info();
  if (info.coverage == GPUBIN_COVERAGE_FULL) return;
  RC_LOG() << info.explanation;
  RC_ASSERT(info.fix_count > 0U);
  const size_t steps = info.all_fixes_needed != 0 ? info.fix_count : 1;
  for (size_t first = 0; first < info.fix_count; first += steps) {
    Case fixed = input;
    bool applied = true;
    for (size_t i = first; i < first + steps; ++i) applied &= apply(selection.fix(i), fixed);
    if (!applied) continue;
    RC_ASSERT(fixed.select().info().coverage == GPUBIN_COVERAGE_FULL);
    for (size_t i = first; i < first + steps; ++i) ++cures[selection.fix(i).code];
  }
}

std::string one_of(const Strings& choices) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::elementOf(choices));
}

TEST(Fixes, ThoseForAnAmdGpuCureTheFile) {
  const Strings images = {"gfx906",       "gfx906:xnack+", "gfx90a:xnack+", "gfx90a:xnack-",
                          "gfx9-generic", "gfx1030",       "gfx1100",       "gfx11-generic"};
  std::map<std::string, size_t> cures;
  EXPECT_TRUE(holds([&] {
    Case input;
    const bool has_two_bundles = *rc::gen::arbitrary<bool>();
    input.bytes = hip_bundle({one_of(images), one_of(images)});
    if (has_two_bundles) {
      input.bytes += hip_bundle({one_of(images)});
    } else if (const std::string version = one_of({"", "2", "3"}); !version.empty()) {
      input.bytes = compressed_bundle(input.bytes, std::stoi(version));
    }
    input.gpu = one_of({"gfx906:xnack-", "gfx906:xnack+", "gfx90a:xnack-", "gfx90a:xnack+",
                        "gfx942:xnack-", "gfx1030", "gfx1100", "gfx1201"});
    input.options.rocm = one_of({"", "5.0", "5.7", "6.1", "6.3", "6.4", "7.0"});
    try_fixes(input, cures);
  }));
  for (const char* code : {"newer_rocm", "set_xnack", "rebuild"})
    EXPECT_GT(cures[code], 10U) << code;
}

TEST(Fixes, ThoseForAnNvidiaGpuCureTheFile) {
  const Strings fatbins = {"plain", "zstd", "suffixes", "only-ptx", "first-75-80", "only-86"};
  std::map<std::string, size_t> cures;
  EXPECT_TRUE(holds([&] {
    Case input;
    if (*rc::gen::arbitrary<bool>()) {
      input.bytes = sample("nvidia/" + one_of(fatbins) + ".fatbin") +
                    sample("nvidia/" + one_of(fatbins) + ".fatbin");
    } else {
      input.bytes = ".version " + one_of({"7.8", "8.4", "9.0", "9.3"}) + "\n.target " +
                    one_of({"sm_60", "sm_80", "sm_90"}) + "\n.entry k() { ret; }\n";
    }
    input.gpu = one_of({"GTX 1080", "V100", "T4", "A100", "8.6+PTX", "H100", "B200", "RTX 5090"});
    input.options.cuda_driver = one_of({"", "470", "535", "550", "570", "580", "595", "610"});
    try_fixes(input, cures);
  }));
  for (const char* code : {"newer_driver", "older_driver", "rebuild"})
    EXPECT_GT(cures[code], 10U) << code;
}

}  // namespace
}  // namespace test
