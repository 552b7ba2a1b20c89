// The running program as a source.
#include <optional>

#include "support/library.h"

namespace test {
namespace {

using gpubin::File;

std::string hip_path() { return sample_path("llvm/registering-hip.so"); }

bool is_loaded(const std::string& path) {
  return read_file("/proc/self/maps").find(path) != std::string::npos;
}

TEST(Process, ALibraryThatWasOpenedLaterIsFoundAndUsedInPlace) {
  EXPECT_THAT(File::of_process(), IsEmpty());
  const Library library(hip_path());
  const std::vector<File> files = File::of_process();
  ASSERT_EQ(files.size(), 1U);
  EXPECT_EQ(files[0].info().name, hip_path());
  ASSERT_EQ(files[0].info().bundle_count, 2U);

  const File on_disk = File::open(hip_path());
  EXPECT_TRUE(bytes_of(files[0].image(0, 1)) == bytes_of(on_disk.image(0, 1)));
  EXPECT_EQ(files[0].label(0, 1).offset, on_disk.label(0, 1).offset);
  Dl_info home{};
  ASSERT_NE(dladdr(files[0].image(0, 1).info().data, &home), 0);
  EXPECT_EQ(home.dli_fname, hip_path());
}

TEST(Process, AnImageKeepsItsLibraryLoaded) {
  std::optional<gpubin::Image> image =
      File::at_address(Library(hip_path()).registered()).image(0, 0);
  EXPECT_TRUE(bytes_of(*image) == bytes_of(File::open(hip_path()).image(0, 0)));
  image.reset();
  EXPECT_FALSE(is_loaded(hip_path()));
}

TEST(Process, ALibraryWhoseFileWasReplacedIsStillItself) {
  const std::string path = write_scratch("libgone.so", read_file(hip_path()));
  const Library library(path);
  std::filesystem::rename(write_scratch("other.so", sample("llvm/host1.so")), path);
  const File file = File::at_address(library.registered());
  ASSERT_EQ(file.info().bundle_count, 2U);
  EXPECT_TRUE(bytes_of(file.image(1, 0)) == bytes_of(File::open(hip_path()).image(1, 0)));
}

TEST(Process, AnObjectBundlesImageOutlivesTheCallThatFoundIt) {
  const Library library(sample_path("llvm/object-bundle.so"));
  const File file = File::at_address(library.registered());
  EXPECT_TRUE(bytes_of(file.image(0, 0)) == sample("llvm/first-gfx906-v5.hsaco"));
}

TEST(Process, HipsWrapperGivesItsOneBundle) {
  const File file = File::registered(Library(hip_path()).registered());
  ASSERT_EQ(file.info().bundle_count, 1U);
  EXPECT_TRUE(bytes_of(file.image(0, 0)) == bytes_of(open_sample("llvm/second.o").image(0, 0)));
}

TEST(Process, OpenMpsDescriptorGivesImagesThatLoad) {
  const std::string path = sample_path("llvm/registering-openmp.so");
  const File file = File::registered(Library(path).registered());
  EXPECT_THAT(gpubin::Program(file, gpubin::Device::find("host")).variable<int>("offset").read(),
              ElementsAre(5));
  gpubin::check_process(gpubin::Device::find("host"));
}

TEST(Process, APointerThatIsNoneOfTheseIsRefused) {
  const int on_the_stack = 0;
  EXPECT_THAT(FAILURE(INVALID_ARGUMENT, File::at_address(&on_the_stack)),
              HasSubstr("no loaded program or library"));
  EXPECT_THAT(FAILURE(INVALID_ARGUMENT, File::registered("some text in this very program")),
              HasSubstr("neither"));
  FAILURE(NO_GPU_CODE, gpubin::check_process(gpubin::Device::find("host")));
}

}  // namespace
}  // namespace test
