// `gpubin run` with the conformance suite's kernels that need more than a plain launch.
#include "conformance/services.h"
#include "support/json.h"

namespace test {
namespace {

Environment amd_machine() { return {{"KFD_DOUBLE_GPUS", "gfx906"}}; }

Outcome run_on_amd(Strings arguments) {
  arguments.insert(arguments.begin(),
                   {"run", std::string(paths::kConformanceData) + "/services.amdgpu"});
  return gpubin_cli(arguments, amd_machine());
}

TEST(RunServices, WhatAKernelPrintsStaysOutOfTheJson) {
  EXPECT_EQ(run_on_amd({"speak", "f64=2"}).out, line_of_speak(0, 2));
  const Outcome ran = run_on_amd({"speak", "f64=2", "--json"});
  EXPECT_EQ(json_of(ran)["kernel"], "speak");
  EXPECT_EQ(ran.err, line_of_speak(0, 2));
}

TEST(RunServices, AFailedAssertGivesItsTextAndIsAnError) {
  const Outcome ran = run_on_amd({"insist", "i32=2", "--json"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("`value == 1` failed"));
  EXPECT_EQ(json_of(ran)["error"]["code"], "runtime");
}

TEST(RunServices, TheHeapHasTheSizeThatWasSet) {
  // The kernel takes 12 MiB, and gives 0 if it cannot.
  const auto sum_with = [](const std::string& heap) {
    return run_on_amd({"sum_on_heap", "u32=3145728", "out:u32:1", "--heap", heap}).out;
  };
  EXPECT_EQ(sum_with("32M"), "3145727\n");
  EXPECT_EQ(sum_with("8M"), "0\n");
}

TEST(RunServices, TheStackHasTheSizeThatWasSet) {
  EXPECT_EQ(run_on_amd({"recurse", "u32=100", "out:u32:1", "--stack", "40K"}).out, "5050\n");
  EXPECT_EQ(run_on_amd({"recurse", "u32=1", "out:u32:1", "--stack", "1G"}).status, 2);
}

TEST(RunServices, ACooperativeGridMustFitOnTheDevice) {
  EXPECT_EQ(
      run_on_amd({"reverse_across_grid", "inout:u32=1,2,3", "--grid", "3", "--cooperative"}).out,
      "3 2 1\n");
  EXPECT_THAT(run_on_amd({"scale<unsigned int, 3>", "out:u32:1", "--grid", "60000", "--block",
                          "256", "--cooperative"})
                  .err,
              HasSubstr("cannot hold all the blocks"));
}

TEST(RunServices, OnlyADeviceWithClustersTakesThem) {
  EXPECT_THAT(run_on_amd({"insist", "i32=1", "--cluster", "1"}).err,
              HasSubstr("cannot launch clusters"));
  if (!paths::kHaveCuda) GTEST_SKIP() << "the rest needs the CUDA samples";
  const Outcome ran =
      gpubin_cli({"run", std::string(paths::kConformanceData) + "/services.cuda", "in_any_cluster",
                  "out:u32:3", "--grid", "8", "--block", "32", "--cluster", "4"},
                 {{"CUDA_DOUBLE_GPUS", "90"}});
  EXPECT_EQ(ran.out, "8 32 4\n") << ran.err;
}

TEST(RunServices, RepeatingGivesTheDevicesOwnTime) {
  EXPECT_TRUE(json_of(run_on_amd({"insist", "i32=1", "--json"}))["device_seconds"].is_null());
  EXPECT_GT(
      json_of(run_on_amd({"insist", "i32=1", "--repeat", "3", "--json"}))["device_seconds"]["max"],
      0);
  EXPECT_THAT(run_on_amd({"insist", "i32=1", "--repeat", "3"}).err,
              HasSubstr("by the device's clock"));
}

TEST(RunServices, DevicesNamesTheCapabilitiesAndItsJsonStillDescribesAMachine) {
  EXPECT_THAT(gpubin_cli({"devices"}, amd_machine()).out, HasSubstr("supports printf, malloc"));
  const Outcome saved = gpubin_cli({"devices", "--json"}, amd_machine());
  EXPECT_EQ(json_of(saved)["format_version"], 1);
  EXPECT_THAT(json_of(saved)["devices"][0]["capabilities"].get<Strings>(),
              AllOf(testing::Contains("timing"), Not(testing::Contains("clusters"))));
  EXPECT_EQ(gpubin_cli({"check", sample_path("run/gfx906.hsaco"), "--devices",
                        write_scratch("saved.json", saved.out)})
                .status,
            0);
}

}  // namespace
}  // namespace test
