// Programs whose compilers put no container around their images: GCC, clang 14 and SYCL's.
#include "support/library.h"

namespace test {
namespace {

gpubin_coverage coverage(const gpubin::File& file, const std::string& target) {
  return gpubin::Selection(file, target).info().coverage;
}

size_t bundles_with_scan(const std::string& name) {
  return gpubin::File::open(sample_path(name), {.scan = true}).info().bundle_count;
}

class Gcc : public testing::Test {
 protected:
  void SetUp() override {
    if (!paths::kHaveGccOffload) GTEST_SKIP() << "its samples need GCC's offload compilers";
  }
};

TEST_F(Gcc, BothVendorsImagesAreAlternativesInOneBundle) {
  const gpubin::File file = open_sample("gcc/openmp");
  ASSERT_EQ(file.info().bundle_count, 1U);
  EXPECT_EQ(file.bundle(0).format_id, GPUBIN_FORMAT_GCC_OFFLOAD);
  ASSERT_THAT(targets_of(file), ElementsAre("compute_80", "gfx906:xnack-"));
  EXPECT_THAT(kernels_of(file.image(0, 0)), ElementsAre(HasSubstr("main$_omp_fn$0")));
  EXPECT_THAT(kernels_of(file.image(0, 1)), testing::Contains(HasSubstr("main._omp_fn.0")));
  EXPECT_EQ(bundles_with_scan("gcc/openmp"), 1U);
}

TEST_F(Gcc, LibgompsOlderPtxDoesNotMakeAProgramRunInPart) {
  const gpubin::File file = open_sample("gcc/openmp");
  EXPECT_EQ(coverage(file, "sm_90"), GPUBIN_COVERAGE_FULL);
  EXPECT_EQ(coverage(file, "sm_75"), GPUBIN_COVERAGE_NONE);
  EXPECT_EQ(coverage(file, "gfx906"), GPUBIN_COVERAGE_FULL);
  EXPECT_EQ(coverage(file, "gfx90a"), GPUBIN_COVERAGE_NONE);
}

TEST_F(Gcc, OpenAccIsReadToo) {
  EXPECT_THAT(targets_of(open_sample("gcc/openacc")), ElementsAre("compute_53"));
}

TEST_F(Gcc, AProgramWithOffloadingDisabledHasNoGpuCode) {
  EXPECT_EQ(open_sample("gcc/disabled").info().bundle_count, 0U);
}

TEST_F(Gcc, AnObjectNeedsLinking) {
  EXPECT_EQ(open_sample("gcc/region.o").label(0, 0).need, GPUBIN_NEED_LINKING);
}

TEST(GccModules, TheOneThatNeedsTheNewestGpuSpeaksForAll) {
  EXPECT_THAT(targets_of(open_sample("embedded/like-gcc.so")), ElementsAre("compute_53", "gfx906"));
}

TEST(Clang14, ItsImagesAreThoseThatItsProgramRegisters) {
  if (!paths::kHaveClang14) GTEST_SKIP() << "its sample needs clang 14";
  const Library library(sample_path("clang14/openmp.so"));
  const auto registered = gpubin::File::registered(library.registered());
  for (const gpubin::File& file :
       {open_sample("clang14/openmp.so"), gpubin::File::at_address(library.registered())}) {
    ASSERT_EQ(file.info().bundle_count, 1U);
    ASSERT_EQ(targets_of(file), targets_of(registered));
    for (const size_t image : {0U, 1U})
      EXPECT_TRUE(bytes_of(file.image(0, image)) == bytes_of(registered.image(0, image)));
    EXPECT_EQ(coverage(file, "gfx906"), GPUBIN_COVERAGE_FULL);
    EXPECT_EQ(coverage(file, "gfx90a"), GPUBIN_COVERAGE_NONE);
  }
  EXPECT_EQ(bundles_with_scan("clang14/openmp.so"), 1U);
}

void expect_sycl_images(const gpubin::File& file) {
  ASSERT_EQ(file.info().bundle_count, 4U);
  EXPECT_TRUE(bytes_of(file.image(0, 0)) == sample("embedded/first.spv"));
  EXPECT_TRUE(bytes_of(file.image(1, 0)) == sample("embedded/second.spv"));
  EXPECT_THAT(kernels_of(file.image(2, 0)), ElementsAre("two(0+8)"));
  EXPECT_THAT(kernels_of(file.image(3, 0)), ElementsAre("three(0+8)"));
  EXPECT_EQ(coverage(file, "gfx906"), GPUBIN_COVERAGE_FULL);
}

TEST(Sycl, EachImageIsABundleOfItsOwnHoweverItWasLinked) {
  for (const std::string name : {"embedded/sycl.so", "embedded/sycl-lld.so", "embedded/sycl.o"}) {
    SCOPED_TRACE(name);
    expect_sycl_images(open_sample(name));
    EXPECT_EQ(bundles_with_scan(name), 4U);
  }
}

TEST(Sycl, IsReadInARunningProcess) {
  const Library library(sample_path("embedded/sycl-lld.so"));
  expect_sycl_images(gpubin::File::at_address(library.registered()));
}

TEST(Sycl, AnImageThatOverrunsItsSectionHidesNoOther) {
  const std::string whole = sample("embedded/sycl.so");
  const uint64_t size = sample("embedded/two.hipfb").size();
  const size_t record = whole.rfind(patched(std::string(8, '\0'), 0, size));
  const gpubin::File file = open_bytes(patched(whole, record, uint64_t{1} << 40));
  ASSERT_EQ(file.info().bundle_count, 4U);
  EXPECT_THAT(file.bundle(2).message,
              AllOf(HasSubstr("test.bin: damaged at offset"), HasSubstr("the SYCL image needs")));
  EXPECT_EQ(file.bundle(3).status, GPUBIN_OK);
}

}  // namespace
}  // namespace test
