// Which kernels are refused for what they need, and which of their neighbours still run.
#include "amd/compile.h"
#include "amd/machine.h"

namespace test {
namespace {

using gpubin::Buffer;
using gpubin::Program;

TEST(RegionModes, OfAmdsCompilerAreRefusedWithOrWithoutAnEnvironment) {
  const gpubin::Device device = start_gpu("gfx906");
  const Program program(compile("amd/kernels/modes.hip"), device);
  const auto run = [&](const std::string& region) {
    const Buffer<uint32_t> visits(device, {0, 0});
    program.kernel("__omp_offloading_" + region).launch({.block = 2}, 0ULL, visits);
    return visits.read();
  };
  for (const std::string region : {"no_loop", "big_jump_loop", "xteam"}) {
    for (const std::string& name : {region, region + "_alone"})
      EXPECT_THAT(FAILURE(UNSUPPORTED, run(name)), HasSubstr("mode of AMD's own compiler")) << name;
  }
  EXPECT_THAT(FAILURE(UNSUPPORTED, run("generic_alone")), HasSubstr("not between 19 and 22"));
  for (const char* region : {"bare", "spmd_alone", "spmd", "made_spmd", "llvms_no_loop"})
    EXPECT_THAT(run(region), ElementsAre(1, 1)) << region;
}

}  // namespace
}  // namespace test
