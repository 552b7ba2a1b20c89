// Programs that were built for gfx1030 alone, on the simulated gfx906, under the real libomptarget.
#include <csignal>

#include "hooks/side_folder.h"

namespace test {
namespace {

using testing::StartsWith;

// 3 + (1 + 2 + ... + 100), and 3 * 4.
constexpr const char* kRegionOutput = "5053 12\n";

std::string built(const std::string& name) { return sample_path("hooks/openmp/" + name); }

// libomptarget opens libomp by name, and must not find that of another LLVM.
Outcome run_on(const std::string& gpus, const Strings& command, Environment environment) {
  environment.emplace("OMP_TARGET_OFFLOAD", "MANDATORY");
  environment.emplace("LD_LIBRARY_PATH", paths::kOpenMp19);
  return execute(Strings{paths::kOnAmd, gpus} + command, environment);
}

Outcome run(const Strings& side_files, const Strings& command, const Environment& environment = {},
            const std::string& gpus = "gfx906") {
  return run_on(gpus,
                Strings{paths::kProgram, "exec", "--images", folder_with(side_files)} + command,
                environment);
}

TEST(OpenMpHooks, AProgramExplainsItselfBeforeTheRuntimeFails) {
  const Outcome ran = run({}, {built("program")});
  EXPECT_EQ(ran.status, 128 + SIGABRT);
  EXPECT_THAT(ran.err, AllOf(StartsWith("gpubin: " + built("program") + " will not run on gfx906"),
                             HasSubstr("offloading is mandatory")));
}

TEST(OpenMpHooks, AProgramStillFallsBackToTheHost) {
  const Outcome ran = run({}, {built("program")}, {{"OMP_TARGET_OFFLOAD", "DEFAULT"}});
  EXPECT_EQ(ran.out, kRegionOutput);
  EXPECT_THAT(ran.err, HasSubstr("will not run on gfx906"));
  expect_quiet_success(run({}, {built("program")}, {{"OMP_TARGET_OFFLOAD", "DISABLED"}}),
                       kRegionOutput);
}

TEST(OpenMpHooks, AProgramAndALibraryThatItOpensRunFromSideFiles) {
  expect_quiet_success(run({built("side/program"), built("side/liblibrary.so")},
                           {built("program"), built("liblibrary.so")}),
                       kRegionOutput + std::string("101\n"));
}

TEST(OpenMpHooks, ALibraryThatBringsTheRuntimeIntoTheProcessRunsFromASideFile) {
  const Strings command = {built("opener"), built("liblibrary.so"), built("liblibrary.so")};
  EXPECT_THAT(run({}, command).err,
              StartsWith("gpubin: " + built("liblibrary.so") + " will not run on gfx906"));
  expect_quiet_success(run({built("side/liblibrary.so")}, command), "101\n101\n");
}

TEST(OpenMpHooks, EachXnackSettingRunsItsOwnImage) {
  const Strings side_files = {built("side/libxnack.so")};
  const Strings command = {built("opener"), built("libxnack.so")};
  expect_quiet_success(run(side_files, command, {{"HSA_XNACK", "1"}}), "101\n");
  expect_quiet_success(run(side_files, command, {{"HSA_XNACK", "0"}}), "103\n");
}

TEST(OpenMpHooks, ASideFileMayComeFromAnotherCopyOfTheSource) {
  const auto kernels = [](const std::string& name) {
    return kernels_of(gpubin::File::open(built(name)).image(0, 0));
  };
  ASSERT_THAT(kernels("copied/program"), Not(testing::Contains(kernels("program").front())));
  expect_quiet_success(run({built("copied/program")}, {built("program")}), kRegionOutput);
  // The entries that name the kernels have another layout in LLVM 22.
  expect_quiet_success(
      run({built("llvm-22/side.so")}, {built("opener"), built("llvm-22/liblibrary.so")},
          {{"LD_LIBRARY_PATH", ""}}),
      "101\n");
}

TEST(OpenMpHooks, AnImageOfOtherCodeIsRefused) {
  const Outcome ran = run({built("side/liblibrary.so")}, {built("program")});
  EXPECT_EQ(ran.status, 128 + SIGABRT);
  EXPECT_THAT(ran.err, HasSubstr("liblibrary.so for " + built("program") + ": it lacks kernel"));
}

TEST(OpenMpHooks, OneGpuTakesASideImageAndAnotherTheEmbeddedOne) {
  expect_quiet_success(run({built("side/program")}, {built("program")}, {}, "gfx906,gfx1030"),
                       kRegionOutput);
}

TEST(OpenMpHooks, ALinkedProgramNamesAFolderBeforeMain) {
  expect_quiet_success(
      run_on("gfx906", {built("linked")}, {{"ADDED_FOLDER", folder_with({built("side/program")})}}),
      kRegionOutput);
}

}  // namespace
}  // namespace test
