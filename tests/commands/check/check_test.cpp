// With described targets. Checks against devices are with each backend's tests.
#include "support/json.h"

namespace test {
namespace {

Outcome check_hip_library(Strings arguments) {
  arguments.insert(arguments.begin(), {"check", sample_path("llvm/libhip.so")});
  return gpubin_cli(arguments);
}

TEST(Check, EveryTargetMustPassInFull) {
  EXPECT_EQ(check_hip_library({"--target", "gfx906", "--target", "GFX906:xnack+"}).status, 0);
  EXPECT_EQ(check_hip_library({"--target", "gfx906", "--target", "gfx1030"}).status, 1);
}

TEST(Check, JsonGivesTheFullTargetAndItsCoverage) {
  const nlohmann::json devices = json_of(check_hip_library(
      {"--json", "--target", "gfx906", "--target", "gfx1030", "--target", "8.6"}))["files"]
                                     .at(0)["devices"];
  Strings answers;
  for (const auto& device : devices)
    answers.push_back(device["target"].get<std::string>() + " " +
                      device["coverage"].get<std::string>());
  EXPECT_THAT(answers, ElementsAre("gfx906:sramecc+:xnack- full", "gfx1030 partial", "sm_86 none"));
}

TEST(Check, JsonGivesCodesBesideTheProse) {
  const nlohmann::json device =
      json_of(check_hip_library({"--json", "--target", "8.6"}))["files"].at(0)["devices"].at(0);
  EXPECT_EQ(device["bundles"].at(0)["images"].at(0)["reason_codes"].dump(), R"(["other_vendor"])");
  EXPECT_EQ(device["fixes"].at(0)["code"], "other_build");
  EXPECT_EQ(device["fixes"].at(0)["text"], device["fix"]);
  EXPECT_EQ(device["fixes"].at(0)["details"]["device"], "an NVIDIA GPU");
}

TEST(Check, ATargetTakesOneValueSoAFileMayFollow) {
  EXPECT_EQ(gpubin_cli({"check", "--target", "gfx906", sample_path("llvm/plain.hipfb")}).status, 0);
}

TEST(Check, WithNoGpuItSuggestsATarget) {
  const Outcome checked = check_hip_library({});
  EXPECT_EQ(checked.status, 2);
  EXPECT_THAT(checked.err, HasSubstr("--target"));
}

TEST(Check, AMisspeltTargetIsAnError) {
  const Outcome checked = check_hip_library({"--target", "gfx906:xnack"});
  EXPECT_EQ(checked.status, 2);
  EXPECT_THAT(checked.err, HasSubstr("\"gfx906:xnack\" is not a target"));
}

TEST(Check, NoGpuCodeIsANoAndDamageIsAnError) {
  EXPECT_EQ(gpubin_cli({"check", sample_path("llvm/host1.so"), "--target", "gfx906"}).status, 1);
  const Outcome cut =
      gpubin_cli({"check", write_scratch("cut", sample("llvm/plain.hipfb").substr(0, 5000)),
                  "--target", "gfx906"});
  EXPECT_EQ(cut.status, 2);
  EXPECT_THAT(cut.err, HasSubstr("damaged at offset"));
}

TEST(Check, LoadNeedsTheDeviceItself) {
  const Outcome absent = check_hip_library({"--load", "--target", "gfx906"});
  EXPECT_EQ(absent.status, 2);
  EXPECT_THAT(absent.err, HasSubstr("--load needs the device"));

  const Outcome present =
      gpubin_cli({"check", sample_path("llvm/host1.offload"), "--load", "--target", "host"});
  EXPECT_EQ(present.status, 0);
  EXPECT_THAT(present.out, HasSubstr("Loaded 1 image and found 3 kernels."));
}

TEST(Check, APartialFileNamesItsMissingKernelsAndCanBeAllowed) {
  const Outcome partial = check_hip_library({"--target", "gfx1030", "--verbose"});
  EXPECT_THAT(partial.out, AllOf(HasSubstr("It lacks 1 kernel:\n  scale(float*, float)\n"),
                                 HasSubstr("--allow-partial-in")));
  EXPECT_EQ(check_hip_library({"--target", "gfx1030", "--allow-partial"}).status, 0);
  EXPECT_EQ(check_hip_library({"--target", "gfx908", "--allow-partial"}).status, 1);
}

TEST(Check, WhatOnlyTheRuntimeCanDecideIsAMaybe) {
  const std::string ptx =
      write_scratch("thor.ptx", ".version 8.6\n.target sm_101a\n.entry k() { ret; }\n");
  EXPECT_THAT(gpubin_cli({"check", ptx, "--target", "10.1 11.0"}).out,
              AllOf(HasSubstr("JIT      maybe"), HasSubstr("the driver decides")));
}

}  // namespace
}  // namespace test
