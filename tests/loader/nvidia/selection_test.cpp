#include "support/files.h"

namespace test {
namespace {

gpubin_coverage coverage(const std::string& name, const std::string& target) {
  return gpubin::Selection(open_sample("nvidia/" + name), target).info().coverage;
}

TEST(NvidiaSelection, TheNearestCubinComesFirstAndPtxLast) {
  const gpubin::File file = open_sample("nvidia/plain.fatbin");
  EXPECT_THAT(ranking(file, "8.9"), ElementsAre("sm_86", "sm_80", "compute_75"));
  EXPECT_THAT(ranking(file, "9.0"), ElementsAre("compute_75"));
  EXPECT_THAT(ranking(file, "7.0"), IsEmpty());
}

TEST(NvidiaSelection, SuffixesAreObeyed) {
  const gpubin::File file = open_sample("nvidia/suffixes.fatbin");
  EXPECT_THAT(ranking(file, "10.0"), ElementsAre("sm_100a", "sm_100f", "sm_100"));
  EXPECT_THAT(ranking(file, "10.3"), ElementsAre("sm_100f", "sm_100"));
  EXPECT_THAT(ranking(file, "9.0"), ElementsAre("compute_90a"));
  EXPECT_THAT(ranking(file, "12.0"), IsEmpty());
  EXPECT_THAT(explanation(file, "12.0"),
              AllOf(HasSubstr("compute_90a   runs only on compute capability 9.0"),
                    HasSubstr("-gencode arch=compute_120,code=sm_120")));
}

TEST(NvidiaSelection, TheNewestPtxIsCompiledUnlessOnlyNativeCodeWillDo) {
  // CUDA 13 no longer writes compute_52, so the first entry is relabelled.
  const gpubin::File file =
      open_bytes(patched<uint32_t>(sample("nvidia/only-ptx.fatbin"), 16 + 0x1C, 52));
  EXPECT_THAT(ranking(file, "8.9"), ElementsAre("compute_80", "compute_52"));
  EXPECT_THAT(explanation(file, "8.9"), HasSubstr("compute_80   chosen in 1 bundle; runs by JIT"));
  EXPECT_THAT(explanation(file, "8.9", {.native_only = true}),
              AllOf(HasSubstr("will not run"), HasSubstr("only native code is allowed")));
}

TEST(NvidiaSelection, TheEmptyBundleOfTheLinkStepCountsNeitherWay) {
  ASSERT_THAT(targets_of(open_sample("nvidia/linked-program")), ElementsAre("sm_75"));
  EXPECT_EQ(coverage("linked-program", "9.0"), GPUBIN_COVERAGE_FULL);
  EXPECT_EQ(coverage("linked-program", "7.5"), GPUBIN_COVERAGE_NONE);
}

TEST(NvidiaSelection, RelocatableCodeCountsOnlyUntilItIsLinked) {
  EXPECT_THAT(explanation(open_sample("nvidia/rdc.o"), "9.0"),
              AllOf(HasSubstr("will not run"), HasSubstr("needs linking")));
  EXPECT_EQ(coverage("rdc-program", "9.0"), GPUBIN_COVERAGE_FULL);
  EXPECT_THAT(explanation(open_sample("nvidia/lto.fatbin"), "9.0"),
              HasSubstr("LTO-IR; needs compiling and linking"));
}

TEST(NvidiaSelection, ACubinNeedsADriverOfItsToolkitsMajorVersion) {
  // A header of CUDA 12.9, with the SM where ABI 7 has it.
  const std::string cubin = patched(
      patched(patched(sample("nvidia/first-80.cubin"), 8, uint8_t{7}), 20, 0x81U), 48, 0x004B0550U);
  const gpubin::File file = open_bytes(cubin);
  EXPECT_STREQ(gpubin::Selection(file, "A100").info().oldest_runtime, "driver 525 (CUDA 12.0)");
  EXPECT_THAT(ranking(file, "A100", {.cuda_driver = "12.0"}), ElementsAre("sm_80"));
  EXPECT_THAT(explanation(file, "A100", {.cuda_driver = "11.8"}),
              HasSubstr("a cubin from CUDA 12 needs driver 525"));
  EXPECT_THAT(explanation(file, "V100"), HasSubstr("code=sm_70 (CUDA 12.9 or older)"));
}

}  // namespace
}  // namespace test
