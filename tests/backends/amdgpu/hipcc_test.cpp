// What hipcc builds, with ROCm's own headers and device libraries.
#include "backends/amdgpu/dispatch.h"
#include "backends/amdgpu/machine.h"

namespace test {
namespace {

using gpubin::Program;

std::vector<int> xnack_of_loaded_image(const std::string& mode) {
  const Program program(open_sample("hipcc/libsaxpy.so"),
                        start_gpu("gfx906:sramecc+", {{"HSA_XNACK", mode}}));
  return program.variable<int>("built_with_xnack").read();
}

TEST(Hipcc, WithXnackOnThatImageIsLoaded) {
  EXPECT_THAT(xnack_of_loaded_image("1"), ElementsAre(1));
}
TEST(Hipcc, WithXnackOffTheOtherIs) { EXPECT_THAT(xnack_of_loaded_image("0"), ElementsAre(0)); }

TEST(Hipcc, ItsKernelIsLaunchedWithTheRightBytes) {
  const gpubin::Device device = start_gpu("gfx906:sramecc+", {{"HSA_XNACK", "1"}});
  const gpubin::Buffer<float> x(device, 1000);
  const gpubin::Buffer<float> y(device, 1000);
  const Dispatch seen =
      dispatch_of(Program(open_sample("hipcc/libsaxpy.so"), device).kernel("saxpy"),
                  {.grid = 4, .block = 256}, 1000, 2.0F, x, y);
  EXPECT_EQ(seen.packet.setup, 1);
  EXPECT_EQ(seen.packet.workgroup_size_x, 256);
  EXPECT_EQ(seen.packet.grid_size_x, 1024U);
  EXPECT_EQ(seen.kernargs.substr(0, 24), packed(1000, 2.0F, x.address(), y.address()));
  EXPECT_EQ(seen.kernargs.substr(24), zeros(seen.kernargs.size() - 24));
}

TEST(Hipcc, ItsKernelComputes) {
  const gpubin::Device device = start_gpu("gfx906:sramecc+", {{"HSA_XNACK", "1"}});
  const gpubin::Buffer<float> x(device, {1, 2, 3});
  const gpubin::Buffer<float> y(device, {10, 20, 30});
  Program(open_sample("hipcc/libsaxpy.so"), device)
      .kernel("saxpy")
      .launch({.grid = 2, .block = 2}, 3, 0.5F, x, y);
  // The image for xnack+ adds 1.
  EXPECT_THAT(y.read(), ElementsAre(11.5, 22, 32.5));
}

TEST(Hipcc, WhatItsHeadersDefineIsNoVariableOfTheUsers) {
  EXPECT_THAT(variables_of(open_sample("hipcc/libsaxpy.so").image(0, 0)),
              ElementsAre("built_with_xnack:4"));
}

// Version 3 cannot say "any", so this image needs settings that its label does not mention.
TEST(Hipcc, AVersion3HeaderSaysMoreThanItsLabel) {
  const gpubin::File file = open_sample("hipcc/v3.hipfb");
  EXPECT_THAT(explanation(file, "gfx906:xnack-"), HasSubstr("needs xnack on"));
  EXPECT_THAT(Program(file, start_gpu("gfx906:sramecc+", {{"HSA_XNACK", "1"}}))
                  .variable<int>("bias")
                  .read(),
              ElementsAre(8));
}

TEST(Hipcc, Version2IsTooOld) {
  EXPECT_THAT(explanation(open_sample("hipcc/v2.hipfb"), "gfx906:sramecc-:xnack+"),
              HasSubstr("code object v2 is too old"));
}

TEST(Hipcc, OfVersion2OnlyANoteNamesTheTarget) {
  const std::string image = bytes_of(open_sample("hipcc/v2.hipfb").image(0, 0));
  constexpr size_t kFlags = 48;
  for (const uint32_t flags : {0U, 1U, 0x2CU}) {
    const gpubin::File file = open_bytes(patched(image, kFlags, flags));
    EXPECT_THAT(targets_of(file), ElementsAre("gfx906:sramecc-:xnack+"));
    EXPECT_THAT(kernels_of(file.image(0, 0)), UnorderedElementsAre("fill()", "_Z5scalePff()"));
  }
}

TEST(Hipcc, AProgramThatFitsIsCaughtWithALibraryThatDoesNot) {
  Strings command = {"check", sample_path("hipcc/program"), "--target", "gfx1030"};
  EXPECT_EQ(gpubin_cli(command).status, 0);
  command.emplace_back("--deps");
  const Outcome checked = gpubin_cli(command);
  EXPECT_EQ(checked.status, 1) << checked.err;
  EXPECT_THAT(checked.out, HasSubstr("libsaxpy.so will not run on gfx1030"));
}

}  // namespace
}  // namespace test
