#include "loader/targets/target.h"
#include "loader/targets/described_device.h"
#include "loader/targets/products.h"

#include <span>

#include "support/files.h"
#include "support/property.h"

namespace test {
namespace {

using namespace gpubin::internal;

std::string printed(const Result<Target>& target) {
  return target ? to_string(*target) : target.error().message;
}

TEST(Target, EverySpellingHasOneCanonicalForm) {
  const std::vector<std::pair<std::string, Strings>> spellings = {
      {"gfx906:sramecc+:xnack-",
       {"gfx906:xnack-:sramecc+", "gfx906-sramecc+-xnack-",
        "amdgcn-amd-amdhsa--gfx906:sramecc+:xnack-"}},
      {"gfx90a:xnack-",
       {"gfx90a-xnack-", "gfx90a_xnack-", "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-",
        "hip-amdgcn-amd-amdhsa-gfx90a:xnack-"}},
      {"gfx90a",
       {"GFX90A", " gfx90a\r\n", "openmp-amdgcn-amdhsa-gfx90a",
        "hip-amdgpu9.0a-amd-amdhsa-unknown-gfx90a"}},
      {"gfx10-3-generic", {"hipv4-amdgcn-amd-amdhsa--gfx10-3-generic"}},
      {"sm_86", {"8.6", "86", "sm86", "SM_86", "sm-86", "sm_8.6", "nvptx64-nvidia-cuda-sm_86"}},
      {"sm_100f", {"10.0f", "100f"}},
      {"compute_90a", {"COMPUTE_90A"}},
      {"x86_64", {"amd64", "x86-64", "host-x86_64-unknown-linux", "x86_64-pc-linux-gnu"}},
  };
  for (const auto& [canonical, others] : spellings) {
    EXPECT_EQ(printed(parse_target(canonical)), canonical);
    for (const std::string& other : others) EXPECT_EQ(printed(parse_target(other)), canonical);
  }
}

TEST(Target, ASlipIsRefusedWithItsCause) {
  EXPECT_THAT(printed(parse_target("gfx90a:xnack")), HasSubstr("ends in + or -"));
  EXPECT_THAT(printed(parse_target("gfx90a:xnack+:xnack-")), HasSubstr("given twice"));
  EXPECT_THAT(printed(parse_target("gfx90a:tgsplit+")), HasSubstr("only features are"));
  EXPECT_THAT(printed(parse_target("sm_9")), HasSubstr("named like sm_86"));
  EXPECT_THAT(printed(parse_target("906")), HasSubstr("\"906\" is not a target"));
  EXPECT_THAT(printed(parse_target("")), HasSubstr("is not a target"));
}

TEST(Target, ADescribedDeviceHasXnackOffAndSrameccOn) {
  EXPECT_EQ(printed(describe_device("gfx90a")), "gfx90a:sramecc+:xnack-");
  EXPECT_EQ(printed(describe_device("gfx90a:xnack+")), "gfx90a:sramecc+:xnack+");
  EXPECT_EQ(printed(describe_device("gfx900")), "gfx900:xnack-");
  EXPECT_EQ(printed(describe_device("gfx1100")), "gfx1100");
  EXPECT_EQ(printed(describe_device("sm_90a")), "sm_90");
}

TEST(Target, NoDeviceIsGenericOrHasAFeatureThatItsProcessorLacks) {
  EXPECT_THAT(printed(describe_device("gfx11-generic")), HasSubstr("name one GPU"));
  EXPECT_THAT(printed(describe_device("gfx1100:xnack+")),
              HasSubstr("gfx1100 has no xnack feature"));
}

// The targets that a name stands for, separated by blanks.
std::string targets_of(const std::string& name) {
  std::string targets;
  for (const KnownGpu* gpu : gpus_of_product(name))
    targets += (targets.empty() ? "" : " ") + std::string(gpu->target);
  return targets;
}

TEST(Product, HasTheTargetsOfItsVendorsLists) {
  const Strings lines = split(read_file(std::string(paths::kTables) + "/products.tsv"), '\n');
  ASSERT_GT(lines.size(), 400U);
  for (const std::string& line : std::span(lines).subspan(1)) {
    const Strings row = split(line, '\t');
    EXPECT_EQ(targets_of(row[0]), row[1]) << line;
  }
}

TEST(Product, IsFoundUnderWhatSurroundsItsModel) {
  for (const auto& [name, target] : std::vector<std::pair<std::string, std::string>>{
           {"NVIDIA A100-SXM4-40GB MIG 1g.5gb", "sm_80"},
           {"NVIDIA H100 80GB HBM3 MIG 1c.3g.40gb", "sm_90"},
           {"NVIDIA A30 MIG 1g.6gb+me", "sm_80"},
           {"NVIDIA-A100-SXM4-40GB-MIG-1g.5gb-SHARED", "sm_80"},
           {"NVIDIA_H200X-141C", "sm_90"},
           {"A100 80 GB", "sm_80"},
           {"rtx4060ti", "sm_89"},
           {"NVIDIA Thor", "sm_110"},
           {"Orin (nvgpu)", "sm_87"},
           {"NVIDIA Tegra Xavier (nvgpu)", "sm_72"},
           {"NVIDIA Tegra X1", "sm_53"},
           {"Jetson Orin Nano Super", "sm_87"},
           {"NVIDIA Corporation AD102 [GeForce RTX 4090] [10de:2684] (rev a1)", "sm_89"},
           {"AMD Instinct MI250X/MI250", "gfx90a"},
           {"AMD Instinct\u2122 MI455X", "gfx1250"},
           {"AMD Radeon(TM) 780M", "gfx1103"},
           {"Radeon RX 7700 XT / 7800 XT", "gfx1101"},
           {"AMD RYZEN AI MAX+ 395 w/ Radeon 8060S", "gfx1151"},
           {"AMD Ryzen AI 5 330 w/ Radeon 820M", "gfx1153"},
           {"AMD Ryzen AI 5 340 w/ Radeon 840M", "gfx1152"}})
    EXPECT_EQ(printed(parse_device(name)), target) << name;
}

TEST(Product, EveryNameInTheTablesFindsItsOwnRow) {
  for (const KnownGpu* gpu : known_gpus()) {
    EXPECT_EQ(find_gpu(gpu->target), gpu);
    EXPECT_TRUE(describe_device(gpu->target)) << gpu->target;
    for (const std::string& name : split(gpu->products, ','))
      EXPECT_EQ(targets_of(name), gpu->target) << name;
    for (const std::string& name : split(gpu->other_names, ','))
      EXPECT_THAT(gpus_of_product(name), testing::Contains(gpu)) << name;
    for (const std::string& name : split(gpu->with_cpu, ','))
      EXPECT_EQ(cpu_of_product(name), gpu->cpu) << name;
  }
}

// A list of targets is split at the longest run of words that is one name.
TEST(Product, DoesNotTakeInTheNameAfterIt) {
  for (const char* text :
       {"A100 H100", "A100/H100", "A100 90", "T4 16", "H100 RTX", "H100 Quadro", "MI300X AMD",
        "W7900 PRO", "H100 PG506-232", "RX 7600 / 7900", "H100 Raphael [Radeon 610M]",
        "GA102 [GeForce RTX 3090] H100", "Ryzen 7 250 w/ Radeon 780M H100"})
    EXPECT_EQ(targets_of(text), "") << text;
}

TEST(Product, IsNotFoundUnderTheOtherVendorsBrand) {
  for (const char* name : {"NVIDIA GeForce 610M", "GeForce 860M", "AMD A10", "AMD Radeon Graphics"})
    EXPECT_EQ(targets_of(name), "") << name;
}

TEST(Product, WhoseNameSeveralGpusShareIsRefusedWithTheirTargets) {
  EXPECT_THAT(printed(parse_device("RTX 6000")), HasSubstr("targets: sm_75, sm_89, sm_120"));
  EXPECT_THAT(printed(parse_device("AMD Radeon 840M")), HasSubstr("targets: gfx1152, gfx1153"));
}

TEST(Product, TakesFeatures) {
  EXPECT_EQ(printed(describe_device("MI300X:xnack+")), "gfx942:sramecc+:xnack+");
  EXPECT_EQ(printed(describe_device("AMD Instinct MI210:sramecc-")), "gfx90a:sramecc-:xnack-");
  EXPECT_THAT(printed(describe_device("MI300X:xnack")), HasSubstr("ends in + or -"));
  EXPECT_THAT(printed(describe_device("RX 7900:xnack+")), HasSubstr("has no xnack feature"));
  EXPECT_THAT(printed(describe_device("H100:xnack+")), HasSubstr("is not a device"));
}

TEST(Product, AHintNamesItsTarget) {
  EXPECT_THAT(printed(parse_device("RX 7700Z")), HasSubstr("did you mean RX 7700 (gfx1101)?"));
  EXPECT_THAT(printed(parse_device("NVIDIA H10O")), HasSubstr("did you mean H100 (sm_90)?"));
  EXPECT_THAT(printed(describe_device("gfx11000")), HasSubstr("did you mean gfx1100?"));
}

TEST(Product, AHintSuppliesTheSeriesOfABareNumber) {
  EXPECT_THAT(printed(parse_device("4090")), HasSubstr("did you mean RTX 4090 (sm_89)?"));
  EXPECT_THAT(printed(parse_device("1080ti")), HasSubstr("did you mean GTX 1080 (sm_61)?"));
  EXPECT_THAT(printed(parse_device("7900 XTX")), HasSubstr("did you mean RX 7900 (gfx1100)?"));
}

TEST(Product, NamesTheCpuThatItIncludes) {
  for (const char* name : {"NVIDIA GH200 480GB", "GB200", "GB300", "DGX Spark", "Jetson AGX Orin",
                           "NVIDIA Thor", "NVIDIA GB200-1-24C", "GH100 [GH200 120GB / 480GB]"})
    EXPECT_EQ(cpu_of_product(name), "aarch64") << name;
  for (const char* name : {"AMD Instinct MI300A", "MI300A:xnack+", "AMD Radeon 780M Graphics"})
    EXPECT_EQ(cpu_of_product(name), "x86_64") << name;
  for (const char* name : {"H200", "DGX B200", "GH100 [H100 PCIe]", "MI300X/MI300A", "MI300X",
                           "sm_90", "sm_87", "gfx1103", "host", ""})
    EXPECT_EQ(cpu_of_product(name), "") << name;
}

TEST(Target, ALabelThatNamesNoTargetIsKeptAsText) {
  EXPECT_EQ(to_string(target_of_label("sycl-spir64-intel-\x1b[2J")), "sycl-spir64-intel-\\x1b[2J");
  EXPECT_EQ(to_string(target_of_label("openmp-amdgcn-amd-amdhsa")), "amdgcn");
}

TEST(Target, WhatParsesPrintsAsSomethingThatParsesTheSame) {
  const Strings pieces = {"gfx",   "90a",     "906", "11",     "-generic", ":",   "-", "_",
                          "xnack", "sramecc", "+",   "sm",     "compute",  "9",   "0", ".",
                          "a",     "f",       "hip", "x86_64", " ",        "\xff"};
  EXPECT_TRUE(holds([&] {
    std::string text;
    for (const std::string& piece :
         *rc::gen::resize(6, rc::gen::container<Strings>(rc::gen::elementOf(pieces))))
      text += piece;
    const Result<Target> target = parse_target(text);
    if (target) RC_ASSERT(printed(parse_target(printed(target))) == printed(target));
  }));
}

}  // namespace
}  // namespace test
