// Bad input gets an error that names the file, the place and the cause.
#include <elf.h>

#include "support/containers.h"
#include "support/files.h"
#include "support/property.h"

namespace test {
namespace {

using testing::ContainsRegex;
using testing::StartsWith;

void read_everything(const std::string& bytes) {
  const gpubin::File file = open_bytes(bytes);
  const gpubin::Selection selection(file, "gfx906");
  for (size_t bundle = 0; bundle < file.info().bundle_count; ++bundle) {
    if (const gpubin_bundle_info info = file.bundle(bundle); info.status != GPUBIN_OK)
      throw gpubin::Error(info.status, info.message);
    for (size_t image = 0; image < file.bundle(bundle).image_count; ++image)
      file.image(bundle, image);
  }
}

TEST(Damage, EveryCutIsReportedWithItsFileAndOffset) {
  for (const char* name : {"llvm/plain.hipfb", "llvm/compressed-v3.hipfb", "llvm/host1.offload",
                           "llvm/first-gfx906-v5.hsaco", "llvm/first.o", "llvm/first.obj",
                           "llvm/packed/.kpack/x_gfx90a.kpack"}) {
    const std::string whole = sample(name);
    for (size_t size = 4; size < whole.size(); size += size < 300 ? 1 : 61) {
      ASSERT_THAT(FAILURE(DAMAGED, read_everything(whole.substr(0, size))),
                  ContainsRegex("^test.bin: .*offset 0x[0-9a-f]+: ."))
          << name << " at " << size;
    }
  }
}

TEST(Damage, AnyChangedBytesGiveAnAnswerOrAnErrorThatNamesTheFile) {
  const Strings samples = {sample("llvm/first-gfx906-v5.hsaco"), hip_bundle({"gfx906"}),
                           sample("llvm/compressed-v3.hipfb"), sample("llvm/mixed.offload")};
  EXPECT_TRUE(holds([&] {
    std::string bytes = samples[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, samples.size()))];
    for (int i = 0; i < 8; ++i)
      bytes[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, bytes.size()))] =
          *rc::gen::arbitrary<char>();
    try {
      read_everything(bytes);
    } catch (const gpubin::Error& error) {
      RC_ASSERT(std::string(error.what()).starts_with("test.bin: "));
    }
  }));
}

TEST(Damage, OneBadBundleDoesNotHideTheOthers) {
  std::string bad = compressed_bundle(hip_bundle({"gfx906"}), 3);
  bad[32] = '!';
  const gpubin::File file = open_bytes(bad + hip_bundle({"gfx906"}));
  ASSERT_EQ(file.info().bundle_count, 2U);
  EXPECT_EQ(file.bundle(0).status, GPUBIN_ERROR_DAMAGED);
  EXPECT_THAT(targets_of(file, 1), ElementsAre("gfx906"));
  const gpubin::Selection selection(file, "gfx906");
  EXPECT_EQ(selection.info().coverage, GPUBIN_COVERAGE_PARTIAL);
  EXPECT_EQ(selection.info().status, GPUBIN_ERROR_DAMAGED);
}

TEST(Damage, AnImageThatBeliesItsLabelIsNeverChosen) {
  const gpubin::File file = open_bytes(
      clang_bundle({{"hip-amdgcn-amd-amdhsa--gfx906", sample("llvm/first-gfx908-v5.hsaco")}}));
  EXPECT_THAT(ranking(file, "gfx906"), IsEmpty());
  EXPECT_THAT(explanation(file, "gfx906"),
              HasSubstr("its label says gfx906, but it was built for gfx908"));
  FAILURE(DAMAGED, file.image(0, 0));
}

TEST(Damage, IsNotHiddenByFallingBack) {
  const std::string image = sample("llvm/first-gfx906-v5.hsaco");
  const gpubin::File file =
      open_bytes(clang_bundle({{"hip-amdgcn-amd-amdhsa--gfx906:xnack-", image.substr(0, 900)},
                               {"hip-amdgcn-amd-amdhsa--gfx906", image}}));
  EXPECT_THAT(ranking(file, "gfx906:xnack-"), IsEmpty());
  EXPECT_THAT(ranking(file, "gfx906:xnack+"), ElementsAre("gfx906"));
}

TEST(Damage, ASegmentOutsideItsImageIsCaught) {
  const std::string image = sample("llvm/first-gfx906-v5.hsaco");
  const size_t first_load = peek<Elf64_Ehdr>(image, 0).e_phoff + sizeof(Elf64_Phdr);
  ASSERT_EQ(peek<Elf64_Phdr>(image, first_load).p_type, PT_LOAD);
  EXPECT_THAT(FAILURE(DAMAGED, read_everything(patched<uint64_t>(
                                   image, first_load + offsetof(Elf64_Phdr, p_filesz), 1 << 20))),
              HasSubstr("a segment needs 1048576 bytes"));
  EXPECT_THAT(FAILURE(DAMAGED, read_everything(patched<uint64_t>(
                                   image, first_load + offsetof(Elf64_Phdr, p_memsz), 1))),
              HasSubstr("impossible size or place"));
}

TEST(Limits, ASmallFileCannotClaimTheEarth) {
  const std::string compressed = compressed_bundle(hip_bundle({"gfx906"}), 3);
  EXPECT_THAT(FAILURE(LIMIT, open_bytes(patched(compressed, 16, uint64_t{1} << 40))),
              HasSubstr("but this has 1099511627776"));
  EXPECT_THAT(FAILURE(LIMIT, open_bytes(patched(hip_bundle({}), 24, UINT64_MAX))),
              HasSubstr("the limit on the images in a bundle is 4096"));
}

TEST(Unsupported, ANewerVersionIsNamedAndIsNotDamage) {
  EXPECT_THAT(
      FAILURE(UNSUPPORTED, open_bytes(patched<uint16_t>(sample("llvm/compressed-v3.hipfb"), 4, 4))),
      HasSubstr("compressed bundle version 4"));
  EXPECT_THAT(
      FAILURE(UNSUPPORTED, open_bytes(patched<uint32_t>(sample("llvm/host1.offload"), 4, 3))),
      HasSubstr("offload binary version 3"));
}

TEST(Unsupported, AFormatThatIsNotReadIsNamedAndIsNotEmpty) {
  EXPECT_THAT(FAILURE(UNSUPPORTED, open_sample("llvm/host.bc")), HasSubstr("host bitcode"));
  EXPECT_THAT(FAILURE(UNSUPPORTED, open_bytes("architecture {sm_10}\nabiversion {0}\n")),
              HasSubstr("text cubins"));
  EXPECT_THAT(FAILURE(UNSUPPORTED, open_bytes("\x01\x5A\xE5\x1E old")), HasSubstr("CUDA 3"));
}

TEST(Unreadable, TheSystemsReasonIsGiven) {
  EXPECT_EQ(FAILURE(IO, gpubin::File::open("/no/such\nfile")),
            "/no/such\\nfile: No such file or directory");
  EXPECT_EQ(FAILURE(IO, gpubin::File::open("/")), "/: Is a directory");
  EXPECT_THAT(FAILURE(IO, gpubin::File::open("/dev/zero")), StartsWith("/dev/zero: "));
}

TEST(Limits, EachCanBeLowered) {
  const std::string path = sample_path("llvm/libhip.so");
  const std::string compressed = sample_path("llvm/compressed-v3.hipfb");
  FAILURE(LIMIT, gpubin::File::open(compressed, {.max_image_size = 1000}));
  FAILURE(LIMIT, gpubin::File::open(compressed, {.max_bundle_size = 1000}));
  FAILURE(LIMIT, gpubin::File::open(path, {.max_images = 2}));
  FAILURE(LIMIT, gpubin::File::open(path, {.max_bundles = 1}));
}

TEST(Limits, AStreamCannotClaimAWindowFarLargerThanItself) {
  // After the header, a zstd frame that gives no size and asks for a window of 2 GiB.
  const std::string frame("\x28\xB5\x2F\xFD\x00\xA8\x01\x00\x00", 9);
  const std::string header = sample("llvm/compressed-v3.hipfb").substr(0, 32);
  EXPECT_THAT(FAILURE(DAMAGED, open_bytes(patched<uint64_t>(header + frame, 8, 41))),
              HasSubstr("too much memory"));
}

}  // namespace
}  // namespace test
