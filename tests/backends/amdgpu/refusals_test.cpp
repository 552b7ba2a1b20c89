// Which kernels are refused for what they need, and which of their neighbours still run.
#include "backends/amdgpu/compile.h"
#include "backends/amdgpu/machine.h"
#include "loader/targets/image.h"

namespace test {
namespace {

using gpubin::Buffer;
using gpubin::Program;

TEST(RegionModes, OfAmdsCompilerAreRefusedWithOrWithoutAnEnvironment) {
  const gpubin::Device device = start_gpu("gfx906");
  const Program program(compile("backends/amdgpu/kernels/modes.hip"), device);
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

constexpr const char* kRpc = "the RPC server of LLVM's libc";

TEST(Rpc, AKernelIsRefusedOnlyIfItsCodeLeadsToTheClient) {
  const gpubin::Device device = start_gpu("gfx906");
  for (const char* level : {"-O0", "-O2"}) {
    for (const auto& [macro, kernel] :
         {std::pair("-DTABLE", "through_table"), {"-DPOINTER", "through_pointer"}}) {
      const Program program(compile("backends/amdgpu/kernels/rpc.cu", {level, macro}), device);
      const Buffer<int64_t> out(device, 1);
      for (const char* name : {"directly", "through_calls", kernel}) {
        EXPECT_THAT(FAILURE(UNSUPPORTED, program.kernel(name).launch({}, out)), HasSubstr(kRpc))
            << name << level;
      }
      program.kernel("innocent").launch({}, out);
      EXPECT_THAT(out.read(), ElementsAre(5));
    }
  }
}

TEST(Rpc, AnImageWhoseConstructorLeadsToTheClientIsNotLoaded) {
  const gpubin::Device device = start_gpu("gfx906");
  const auto load = [&](const std::string& callee) {
    const Strings flags = {"-fgpu-allow-device-init", "-DTABLE", "-DCONSTRUCTOR=" + callee};
    return Program(compile("backends/amdgpu/kernels/rpc.cu", flags), device).kernel("innocent");
  };
  EXPECT_THAT(FAILURE(UNSUPPORTED, load("ask_deeper")),
              AllOf(HasSubstr("its global constructors use"), HasSubstr(kRpc)));
  EXPECT_EQ(load("stay_on_device").name(), "innocent");
}

TEST(Rpc, AStrippedImageIsRefusedOnlyIfSomeCodeRefersToTheClient) {
  const gpubin::Device device = start_gpu("gfx906");
  const Buffer<int64_t> out(device, 1);
  const Program used(
      compile("backends/amdgpu/kernels/rpc.cu", {"-Xoffload-linker", "--discard-all"}), device);
  FAILURE(UNSUPPORTED, used.kernel("through_calls").launch({}, out));
  const Program unused(
      compile("backends/amdgpu/kernels/rpc.cu", {"-Xoffload-linker", "--discard-all", "-DUNUSED"}),
      device);
  unused.kernel("innocent").launch({}, out);
  EXPECT_THAT(out.read(), ElementsAre(5));
}

TEST(Rpc, ARegionIsNotRefusedForItsNeighbourOrForTheRuntimesDebugging) {
  const gpubin::Device device = start_gpu("gfx906");
  const Program program(compile("backends/amdgpu/kernels/rpc_regions.hip", {"-O0"}), device);
  const Buffer<int64_t> out(device, 1);
  EXPECT_THAT(FAILURE(UNSUPPORTED, program.kernel("__omp_offloading_asserting").launch({}, out)),
              HasSubstr(kRpc));
  program.kernel("__omp_offloading_quiet").launch({}, out);
  EXPECT_THAT(out.read(), ElementsAre(5));
}

// No ROCr here knows all of these GPUs, so the loader's reader is asked.
Strings rpc_users(const std::string& image) {
  using namespace gpubin::internal;
  const Bytes bytes(image.data(), image.size());
  const Identity identity = identify(bytes, Extent::Whole).value();
  const Contents contents = read_contents(bytes, identity, Depth::Outline).value();
  Strings users;
  for (size_t i = 0; i < contents.kernels.size(); ++i) {
    const KernelInfo kernel = read_for_launch(bytes, identity, contents, i).value();
    if (kernel.service == kRpc) users.push_back(kernel.name);
  }
  return users;
}

TEST(Rpc, UsersAreFoundInTheCodeOfEveryGeneration) {
  for (const char* target :
       {"gfx700", "gfx803", "gfx942", "gfx1030", "gfx1100", "gfx1201", "gfx1250"}) {
    const gpubin::File file =
        compile("backends/amdgpu/kernels/rpc.cu", {"-DTABLE", "-nogpulib"}, target);
    EXPECT_THAT(rpc_users(bytes_of(file.image(0, 0))),
                UnorderedElementsAre("directly", "through_calls", "through_table"))
        << target;
  }
}

TEST(Rpc, UsersAreFoundInPtxAndInCubins) {
  if (!paths::kHaveCuda) GTEST_SKIP() << "it needs nvcc";
  const auto users = [](Strings flags) {
    const std::string output = scratch_folder() / "rpc.out";
    flags.insert(flags.begin(), {std::string(paths::kCudaBin) + "/nvcc", "-o", output,
                                 TESTS_FOLDER "/backends/amdgpu/kernels/rpc.cu"});
    const Outcome built = execute(flags);
    EXPECT_EQ(built.status, 0) << built.err;
    return rpc_users(read_file(output));
  };
  EXPECT_THAT(users({"-ptx", "-DUNUSED"}), IsEmpty());
  EXPECT_THAT(users({"-ptx", "-DPOINTER"}),
              UnorderedElementsAre("directly", "through_calls", "give_pointer", "through_pointer"));
  for (const char* target : {"-arch=sm_80", "-arch=sm_90"}) {
    EXPECT_THAT(users({target, "-cubin", "-rdc=true", "-dlink"}),
                UnorderedElementsAre("directly", "through_calls"));
    // Such a cubin takes every address from one bank of constants.
    EXPECT_THAT(users({target, "-cubin"}), testing::IsSupersetOf({"directly", "through_calls"}));
  }
}

}  // namespace
}  // namespace test
