// Clang's containers and AMD's code objects. The expected bytes are the compiler's or the
// bundler's.
#include "support/containers.h"
#include "support/files.h"

namespace test {
namespace {

void expect_both_xnack_images(const gpubin::File& file, size_t bundle = 0) {
  ASSERT_THAT(targets_of(file, bundle), UnorderedElementsAre("gfx906:xnack+", "gfx906:xnack-"));
  for (size_t image = 0; image < 2; ++image) {
    const std::string target = file.label(bundle, image).target;
    const std::string expected =
        sample(std::string("llvm/unbundled-xnack") + target.back() + ".hsaco");
    EXPECT_EQ(file.label(bundle, image).size, expected.size());
    EXPECT_TRUE(bytes_of(file.image(bundle, image)) == expected) << target;
  }
}

TEST(ClangBundle, GivesWhatTheBundlerUnbundles) {
  expect_both_xnack_images(open_sample("llvm/plain.hipfb"));
}

TEST(ClangBundle, ImagesMayLieAtAnyAlignment) {
  for (size_t shift = 0; shift < 8; ++shift) {
    const std::string image = sample("llvm/first-gfx906-v5.hsaco");
    const gpubin::File file = open_bytes(clang_bundle(
        {{"host" + std::string(shift, '-'), ""}, {"hip-amdgcn-amd-amdhsa--gfx906", image}}));
    EXPECT_TRUE(bytes_of(file.image(0, 0)) == image);
  }
}

TEST(ClangBundle, AnUnknownTargetIsListedAndHidesNothing) {
  const gpubin::File file = open_bytes(
      clang_bundle({{"sycl-spir64-unknown-unknown-", "?"},
                    {"hip-amdgcn-amd-amdhsa--gfx1999", "?"},
                    {"hip-amdgcn-amd-amdhsa--gfx906", sample("llvm/first-gfx906-v5.hsaco")}}));
  EXPECT_THAT(targets_of(file), ElementsAre("sycl-spir64-unknown-unknown", "gfx1999", "gfx906"));
  EXPECT_THAT(ranking(file, "gfx906"), ElementsAre("gfx906"));
}

TEST(CompressedBundle, ClangsZstdIsRead) {
  for (const int version : {2, 3}) {
    const std::string bytes = sample("llvm/compressed-v" + std::to_string(version) + ".hipfb");
    ASSERT_EQ(peek<uint16_t>(bytes, 4), version);
    const gpubin::File file = open_bytes(bytes);
    EXPECT_STREQ(file.label(0, 0).compression, "zstd");
    EXPECT_THAT(targets_of(file), UnorderedElementsAre("gfx906:xnack+", "gfx906:xnack-"));
    EXPECT_EQ(kernels_of(file.image(0, 1)),
              kernels_of(open_sample("llvm/plain.hipfb").image(0, 1)));
  }
}

TEST(CompressedBundle, ZlibIsReadInEveryVersion) {
  for (const int version : {1, 2, 3})
    expect_both_xnack_images(open_bytes(compressed_bundle(sample("llvm/plain.hipfb"), version)));
}

TEST(CompressedBundle, BundlesEndToEndAreFoundBySizeNotByMagic) {
  // Stored, so the inner bundle's magic and these letters appear in the stream.
  const std::string decoy =
      compressed_bundle(clang_bundle({{"hip-amdgcn-amd-amdhsa--gfx900", "CCOB"}}), 1, 0);
  const std::string plain = sample("llvm/plain.hipfb");
  const gpubin::File file = open_bytes(decoy + compressed_bundle(plain, 1) + std::string(5, '\0') +
                                       plain + compressed_bundle(plain, 3));
  ASSERT_EQ(file.info().bundle_count, 4U);
  EXPECT_THAT(targets_of(file), ElementsAre("gfx900"));
  for (const size_t bundle : {1U, 2U, 3U}) expect_both_xnack_images(file, bundle);
}

TEST(OffloadBinary, TheBinariesOfAProgramAreOneBundle) {
  const gpubin::File file = open_sample("llvm/mixed.offload");
  ASSERT_EQ(file.info().bundle_count, 1U);
  ASSERT_THAT(targets_of(file),
              ElementsAre(gpubin::Device::find("host").info().target, "gfx906:xnack+", "gfx1030"));
  EXPECT_TRUE(bytes_of(file.image(0, 0)) == sample("llvm/host1.so"));
  EXPECT_TRUE(bytes_of(file.image(0, 2)) == sample("llvm/first-gfx1030-v5.hsaco"));
}

TEST(OffloadBinary, ATargetThatRepeatsStartsAnotherBundle) {
  EXPECT_EQ(
      open_bytes(sample("llvm/host1.offload") + sample("llvm/host2.offload")).info().bundle_count,
      2U);
}

TEST(OffloadBinary, Version2HoldsSeveralEntries) {
  expect_both_xnack_images(
      open_bytes(offload_binary_v2({{"gfx906:xnack+", sample("llvm/unbundled-xnack+.hsaco")},
                                    {"gfx908", ""},
                                    {"gfx906:xnack-", sample("llvm/unbundled-xnack-.hsaco")}})));
}

TEST(HostFile, HasABundleForEachTranslationUnit) {
  EXPECT_THAT(targets_of(open_sample("llvm/first.o")),
              UnorderedElementsAre("gfx906:xnack+", "gfx906:xnack-", "gfx1030"));
  const gpubin::File library = open_sample("llvm/libhip.so");
  ASSERT_EQ(library.info().bundle_count, 2U);
  EXPECT_STREQ(library.bundle(0).format, "clang bundle");
  EXPECT_STREQ(library.bundle(1).format, "compressed clang bundle");
  EXPECT_THAT(kernels_of(library.image(1, 0)),
              UnorderedElementsAre("fill(0+8)", "_Z5scalePff(0+8 8+4)"));
}

TEST(HostFile, ALabelsOffsetIsWhereItsImageLies) {
  const gpubin::File file = open_sample("llvm/libhip.so");
  const gpubin_image_label label = file.label(0, 1);
  EXPECT_TRUE(sample("llvm/libhip.so").substr(label.offset, label.size) ==
              bytes_of(file.image(0, 1)));
}

TEST(HostFile, OneWithNoGpuCodeOpensEmpty) {
  for (const std::string& bytes :
       {sample("llvm/host1.so"), std::string("plain text"), std::string()}) {
    EXPECT_EQ(open_bytes(bytes).info().bundle_count, 0U);
  }
}

TEST(CodeObject, NamesItsOwnTarget) {
  for (const std::string target :
       {"gfx803", "gfx906", "gfx906:xnack+", "gfx90a:xnack-", "gfx1101"}) {
    EXPECT_THAT(targets_of(open_sample("llvm/first-" + target + "-v5.hsaco")), ElementsAre(target));
  }
  EXPECT_THAT(targets_of(open_sample("llvm/first-gfx11-generic-v6.hsaco")),
              ElementsAre("gfx11-generic"));
}

TEST(CodeObject, HasTheKernelsAndVariablesOfItsSource) {
  for (const std::string version : {"4", "5", "6"}) {
    const gpubin::Image image = open_sample("llvm/first-gfx906-v" + version + ".hsaco").image(0, 0);
    EXPECT_THAT(kernels_of(image), UnorderedElementsAre("fill(0+8 8+4 12+4)",
                                                        "hungry(0+1 8+8 16+2)", "recursive(0+8)"));
    EXPECT_THAT(variables_of(image), UnorderedElementsAre("bias:4", "calls:4"));
  }
}

TEST(ClangBundle, EverySpellingOfAnIdYieldsItsOwnBytes) {
  const std::vector<std::pair<std::string, std::string>> spellings = {
      {"hip-amdgcn-amd-amdhsa-gfx906:xnack+", "gfx906:xnack+"},
      {"hip-amdgcn-amd-amdhsa-gfx906:xnack-", "gfx906:xnack-"},
      {"hcc-amdgcn--amdhsa-gfx803", "gfx803"},
      {"hipv4-amdgcn-amd-amdhsa-unknown-gfx908", "gfx908"},
      {"openmp-amdgcn-amdhsa-gfx1030", "gfx1030"},
      {"hip-amdgpu9.06-amd-amdhsa--gfx906", "gfx906"},
      {"openmp-amdgcn-amd-amdhsa", "gfx1100"}};
  for (const bool with_host : {false, true}) {
    std::vector<Member> members;
    if (with_host) members.push_back({"host-x86_64-unknown-linux", ""});
    for (const auto& [id, target] : spellings)
      members.push_back({id, sample("llvm/first-" + target + "-v5.hsaco")});
    const gpubin::File file = open_bytes(clang_bundle(members));
    for (const auto& [id, target] : spellings) {
      const size_t chosen = gpubin::Selection(file, target).candidate(0, 0).image;
      if (target == "gfx906") continue;  // An image that states xnack is closer.
      EXPECT_TRUE(bytes_of(file.image(0, chosen)) == sample("llvm/first-" + target + "-v5.hsaco"))
          << id;
    }
    EXPECT_STREQ(file.label(0, 5).target, "gfx906");
  }
}

TEST(CodeObject, OneWithNoKernelOrWithNoTargetInItsMetadataIsListed) {
  const gpubin::File empty = open_sample("llvm/empty.hipfb");
  EXPECT_THAT(targets_of(empty), ElementsAre("gfx908"));
  EXPECT_THAT(kernels_of(empty.image(0, 0)), IsEmpty());

  const std::string image = sample("llvm/first-gfx906-v5.hsaco");
  const gpubin::File untargeted = open_bytes(patched(image, image.find("amdhsa.target"), 'x'));
  EXPECT_THAT(targets_of(untargeted), ElementsAre("gfx906"));
  EXPECT_EQ(untargeted.image(0, 0).info().kernel_count, 3U);
  EXPECT_EQ(open_sample("llvm/relocatable.hsaco").label(0, 0).need, GPUBIN_NEED_LINKING);
}

TEST(UncompiledCode, BitcodeAndSpirvAreListedAsSuch) {
  const gpubin::File bitcode = open_sample("llvm/device.bc");
  EXPECT_THAT(targets_of(bitcode), ElementsAre("gfx90a:xnack-"));
  EXPECT_EQ(bitcode.label(0, 0).need, GPUBIN_NEED_COMPILING);
  EXPECT_STREQ(open_sample("llvm/bitcode.hipfb").image(0, 0).info().kind, "bitcode");

  // The header of SPIR-V 1.4.
  const std::string spirv = std::string("\x03\x02\x23\x07\0\4\1\0", 8) + std::string(12, '\0');
  const gpubin::File file =
      open_bytes(clang_bundle({{"hip-spirv64-amd-amdhsa--amdgcnspirv", spirv}}));
  EXPECT_STREQ(file.image(0, 0).info().kind, "SPIR-V");
  EXPECT_STREQ(file.image(0, 0).info().version, "1.4");
  EXPECT_THAT(explanation(file, "gfx942"), HasSubstr("needs compiling"));
}

TEST(CompressedBundle, ItsLabelsMayBeTakenOnTrust) {
  const std::string bundle =
      clang_bundle({{"hip-amdgcn-amd-amdhsa--gfx908", sample("llvm/second-gfx906-v5.hsaco")}});
  const auto coverage = [](const std::string& bytes, bool trust) {
    return gpubin::Selection(open_bytes(bytes), "gfx908", {.trust_labels = trust}).info().coverage;
  };
  EXPECT_EQ(coverage(compressed_bundle(bundle, 3), true), GPUBIN_COVERAGE_FULL);
  EXPECT_EQ(coverage(compressed_bundle(bundle, 3), false), GPUBIN_COVERAGE_NONE);
  EXPECT_EQ(coverage(bundle, true), GPUBIN_COVERAGE_NONE);
}

TEST(Unpacker, GivesTheSameBytesInAnyOrder) {
  const gpubin::File file =
      open_bytes(compressed_bundle(hip_bundle({"gfx803", "gfx906", "gfx908"}), 3));
  const gpubin::Unpacker unpacker(file);
  for (const size_t image : {0U, 2U, 1U, 1U, 2U}) {
    EXPECT_TRUE(bytes_of(unpacker.image(0, image)) ==
                sample("llvm/first-" + targets_of(file)[image] + "-v5.hsaco"));
  }
}

}  // namespace
}  // namespace test
