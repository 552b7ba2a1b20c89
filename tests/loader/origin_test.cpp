// What a host file tells of its bundles: the compiler, the CPU, and how they were linked.
#include "loader/file/file.h"
#include "loader/vendors/host/host.h"
#include "support/files.h"

namespace gpubin::internal {
namespace {

using testing::ElementsAre;

std::vector<Bundle> bundles_of(const std::string& name) {
  return File::open(test::sample_path(name), name).value()->bundles();
}

Origin origin_of(const std::string& name) { return bundles_of(name).back().origin; }

std::vector<bool> relinkable_in(const std::string& name) {
  std::vector<bool> flags;
  for (const Bundle& bundle : bundles_of(name)) flags.push_back(bundle.relinkable);
  return flags;
}

TEST(Origin, HasTheCpuOfTheHostCode) {
  EXPECT_EQ(origin_of("llvm/libhip.so").cpu, native_cpu_name());
  EXPECT_EQ(origin_of("llvm/libhip.a").cpu, native_cpu_name());
  EXPECT_EQ(origin_of("llvm/windows.dll").cpu, "x86_64");
  EXPECT_EQ(origin_of("embedded/clang-cuda.o").cpu, "aarch64");
  EXPECT_EQ(origin_of("llvm/plain.hipfb").cpu, "");
}

TEST(Origin, IsLinkedOnlyInAProgramOrLibrary) {
  for (const char* name : {"llvm/libhip.so", "llvm/openmp-program", "llvm/windows.exe"})
    EXPECT_TRUE(origin_of(name).linked) << name;
  for (const char* name : {"llvm/first.o", "llvm/first.obj", "llvm/libhip.a", "llvm/plain.hipfb"})
    EXPECT_FALSE(origin_of(name).linked) << name;
}

TEST(Origin, NamesACompilerOnlyIfItsFlagsAreKnown) {
  EXPECT_EQ(origin_of("llvm/libhip.so").compiler, Compiler::Vendors);
  EXPECT_EQ(origin_of("llvm/openmp-program").compiler, Compiler::Clang);
  EXPECT_EQ(origin_of("embedded/clang-cuda.o").compiler, Compiler::Clang);
  EXPECT_EQ(origin_of("embedded/like-gcc.so").compiler, Compiler::Gcc);
  for (const char* name : {"embedded/cray.o", "embedded/sycl.so", "embedded/two.hipfb.engine"})
    EXPECT_EQ(origin_of(name).compiler, Compiler::Other) << name;
}

TEST(Origin, TellsNvccFromNvhpc) {
  if (!test::paths::kHaveCuda) GTEST_SKIP() << "its samples need a CUDA toolkit";
  EXPECT_EQ(origin_of("nvidia/linked-program").compiler, Compiler::Vendors);
  for (const Bundle& bundle : bundles_of("nvidia/pgi.so"))
    EXPECT_EQ(bundle.origin.compiler, Compiler::Nvhpc);
}

TEST(DeviceLink, IsFoundThroughARelocation) {
  EXPECT_THAT(relinkable_in("embedded/device-linked-lld.so"), ElementsAre(false, false, true));
}

TEST(DeviceLink, MarksOnlyTheFatbinThatNvlinkMadeOfOthers) {
  if (!test::paths::kHaveCuda) GTEST_SKIP() << "its samples need a CUDA toolkit";
  EXPECT_THAT(relinkable_in("nvidia/rdc-program"), ElementsAre(true, false));
  EXPECT_THAT(relinkable_in("nvidia/device-link.o"), ElementsAre(true));
  EXPECT_THAT(relinkable_in("nvidia/linked-program"), testing::Each(false));
}

}  // namespace
}  // namespace gpubin::internal
