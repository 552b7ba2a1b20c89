// `gpubin run` on each simulated GPU, under ROCr 6.3.
#include "conformance/services.h"
#include "support/process.h"

namespace test {
namespace {

class RunOnEachGpu : public testing::TestWithParam<std::string> {
 protected:
  // `arguments` are separated by blanks.
  static std::string run(const std::string& file, const std::string& arguments) {
    Strings command = {paths::kOnAmd, "--rocr", "6.3",      GetParam(), paths::kProgram,
                       "run",         file,     "--device", "amdgpu"};
    for (const std::string& word : split(arguments, ' ')) command.push_back(word);
    const Outcome ran = execute(command);
    EXPECT_EQ(ran.status, 0) << ran.err;
    return ran.out;
  }

  static std::string conformance(const std::string& name) {
    return paths::kConformanceData + ("/" + name);
  }
};

TEST_P(RunOnEachGpu, AGridOfThreeDimensionsVisitsEachPlaceOnce) {
  EXPECT_EQ(run(conformance("kernels.offload"),
                "report_geometry out:u32:6 out:u32:24 --grid 2,1,3 --block 1,2,2"),
            "2 1 3 1 2 2\n1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1\n");
}

TEST_P(RunOnEachGpu, ThreadsShareLds) {
  EXPECT_EQ(run(conformance("kernels.offload"),
                "reverse_in_shared u32=4 inout:u32=1,2,3,4 --block 100 --shared 16"),
            "4 3 2 1\n");
}

TEST_P(RunOnEachGpu, ThreadsAddIntegersAndDoublesAtomically) {
  // Each of 3 blocks adds the numbers below 100, and a quarter of each.
  EXPECT_EQ(run(sample_path("run/" + GetParam() + ".hsaco"),
                "add_thread_numbers f64=0.25 out:u32:1 out:f64:1 --grid 3 --block 100"),
            "14850\n3712.5\n");
}

TEST_P(RunOnEachGpu, AKernelHasScratchMemoryAndAStack) {
  EXPECT_EQ(run(conformance("kernels.offload"), "use_scratch u32=299 out:u32:1 --block 70"),
            "89401\n");
  EXPECT_EQ(run(conformance("services.amdgpu"), "recurse u32=10 out:u32:2 --block 2"), "55 55\n");
}

TEST_P(RunOnEachGpu, AKernelPrintsInBothWays) {
  EXPECT_EQ(run(conformance("services.amdgpu"), "speak f64=2"), line_of_speak(0, 2));
  EXPECT_EQ(run(conformance("buffered.amdgpu"), "speak f64=2"), line_of_speak(0, 2));
}

TEST_P(RunOnEachGpu, AKernelAllocates) {
  EXPECT_EQ(run(conformance("services.amdgpu"), "sum_on_heap u32=10 out:u32:4 --grid 2 --block 2"),
            "45 45 45 45\n");
}

TEST_P(RunOnEachGpu, AGridMeetsAtItsBarrier) {
  EXPECT_EQ(run(conformance("services.amdgpu"),
                "reverse_across_grid inout:u32=1,2,3,4,5,6 --grid 3 --block 2"),
            "6 5 4 3 2 1\n");
}

std::string name_of(const testing::TestParamInfo<std::string>& test) { return test.param; }

INSTANTIATE_TEST_SUITE_P(Rocr63, RunOnEachGpu, testing::ValuesIn(simulated_gpus()), name_of);

// LLVM 19's OpenMP has no device runtime for gfx1201. The trials run LLVM 21's there.
class RunRegion : public RunOnEachGpu {};

TEST_P(RunRegion, TeamsCombineTheirSums) {
  EXPECT_EQ(run(conformance("regions.amdgpu"),
                "sum_over_teams u64=0 i32=10000 inout:i64=7 --grid 20 --block 128"),
            "50005007\n");
}

INSTANTIATE_TEST_SUITE_P(Rocr63, RunRegion,
                         testing::Values("gfx906", "gfx90a", "gfx942", "gfx1100"), name_of);

}  // namespace
}  // namespace test
