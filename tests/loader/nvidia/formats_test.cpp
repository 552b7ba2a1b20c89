// Fatbins, cubins and PTX, as the toolkit writes them.
#include "support/containers.h"
#include "support/files.h"

namespace test {
namespace {

TEST(Fatbin, GivesBackTheCubinsThatWentInWhateverTheCodec) {
  for (const auto& [name, codec] : {std::pair{"plain", "none"}, {"lz4", "lz4"}, {"zstd", "zstd"}}) {
    const gpubin::File file = open_sample(std::string("nvidia/") + name + ".fatbin");
    ASSERT_THAT(targets_of(file), ElementsAre("sm_80", "sm_86", "sm_120", "compute_75"));
    for (size_t image = 0; image < 3; ++image) {
      EXPECT_STREQ(file.label(0, image).compression, codec);
      const std::string sm = targets_of(file)[image].substr(3);
      EXPECT_TRUE(bytes_of(file.image(0, image)) == sample("nvidia/first-" + sm + ".cubin"))
          << name << sm;
    }
    EXPECT_EQ(file.image(0, 3).info().kernel_count, 2U);
  }
}

TEST(Fatbin, KeepsSuffixes) {
  EXPECT_THAT(targets_of(open_sample("nvidia/suffixes.fatbin")),
              UnorderedElementsAre("sm_100", "sm_100f", "sm_100a", "compute_90a"));
}

TEST(Fatbin, InsideAClangBundleIsUnwrappedToo) {
  const gpubin::File file = open_bytes(
      clang_bundle({{"openmp-nvptx64-nvidia-cuda--sm_80", sample("nvidia/only-ptx.fatbin")}}));
  EXPECT_THAT(targets_of(file), ElementsAre("compute_75", "compute_80"));
}

TEST(Fatbin, EveryCutIsDamage) {
  const std::string whole = sample("nvidia/zstd.fatbin");
  for (size_t size = 4; size < whole.size(); size += 7) {
    ASSERT_THAT(FAILURE(DAMAGED, open_bytes(whole.substr(0, size))),
                HasSubstr("test.bin: damaged at offset"))
        << size;
  }
}

TEST(Cubin, NamesItsOwnTarget) {
  for (const std::string sm : {"75", "86", "90", "90a", "100", "100a", "120"}) {
    EXPECT_THAT(targets_of(open_sample("nvidia/first-" + sm + ".cubin")), ElementsAre("sm_" + sm));
  }
}

TEST(Cubin, AndPtxHaveTheLayoutOfTheSource) {
  for (const std::string name :
       {"first-80.cubin", "first-120.cubin", "relocatable.cubin", "first-75.ptx"}) {
    const gpubin::Image image = open_sample("nvidia/" + name).image(0, 0);
    EXPECT_THAT(kernels_of(image),
                UnorderedElementsAre("saxpy(0+4 4+4 8+8 16+8)", "mixed(0+1 8+16 24+2 32+8)"))
        << name;
    EXPECT_THAT(variables_of(image), UnorderedElementsAre("counter:4", "factor:4")) << name;
  }
}

TEST(Cubin, AnArgumentBlockMayPassFourKiB) {
  for (const std::string name : {"second-80.cubin", "second-75.ptx"}) {
    EXPECT_THAT(kernels_of(open_sample("nvidia/" + name).image(0, 0)),
                UnorderedElementsAre("big(0+8 8+4800)", "idle()"));
  }
}

TEST(Fatbin, RetiredAndFutureArchitecturesAreListed) {
  constexpr size_t kFirstSm = 16 + 0x1C;
  for (const uint32_t sm : {20U, 35U, 990U}) {
    EXPECT_THAT(targets_of(open_bytes(patched(sample("nvidia/plain.fatbin"), kFirstSm, sm))),
                ElementsAre("sm_" + std::to_string(sm), "sm_86", "sm_120", "compute_75"));
  }
}

// The toolkit writes only ABI 8, so the header is patched. From ABI 7 the flags are real cubins'.
TEST(Cubin, EachAbiKeepsItsTargetInItsOwnBits) {
  const auto with_header = [](uint8_t abi, uint32_t flags) {
    return open_bytes(patched(patched(sample("nvidia/first-80.cubin"), 8, abi), 48, flags));
  };
  EXPECT_THAT(targets_of(with_header(4, 0x000A010A)), ElementsAre("sm_10"));
  EXPECT_THAT(targets_of(with_header(7, 0x004B0550)), ElementsAre("sm_80"));
  EXPECT_THAT(targets_of(with_header(7, 0x005A0D5A)), ElementsAre("sm_90a"));
  EXPECT_THAT(targets_of(with_header(8, 0x0600640A)), ElementsAre("sm_100a"));
  EXPECT_THAT(FAILURE(UNSUPPORTED, with_header(9, 0)), HasSubstr("cubin ABI 9"));
}

TEST(Fatbin, RelocatableCodeAndLtoIrAreMarked) {
  EXPECT_EQ(open_sample("nvidia/rdc.o").label(0, 0).need, GPUBIN_NEED_LINKING);
  const gpubin::File lto = open_sample("nvidia/lto.fatbin");
  EXPECT_THAT(targets_of(lto), ElementsAre("lto_90"));
  EXPECT_EQ(lto.label(0, 0).need, GPUBIN_NEED_COMPILING);
  EXPECT_TRUE(bytes_of(lto.image(0, 0)) == sample("nvidia/lto.fatbin"));
}

TEST(Scan, FindsFatbinsInDataButNoStrayMagic) {
  const std::string fatbin = sample("nvidia/zstd.fatbin");
  const std::string data = "data" + fatbin.substr(0, 40) + std::string(99, 'x') + fatbin + fatbin;
  EXPECT_EQ(open_bytes(data).info().bundle_count, 0U);
  EXPECT_EQ(open_bytes(data).info().unscanned_bytes, data.size());
  const auto file = gpubin::File::copy(data.data(), data.size(), {.scan = true});
  ASSERT_EQ(file.info().bundle_count, 2U);
  EXPECT_EQ(file.bundle(0).offset, 143U);
  EXPECT_EQ(file.bundle(0).scanned, 1U);
}

TEST(Scan, FindsCubinsAndPtxExactlyAndJoinsThoseWithTheSameKernels) {
  const Strings names = {"first-80.cubin", "second-80.cubin", "first-120.cubin", "first-75.ptx"};
  std::string data;
  for (const std::string& name : names) data += "text" + sample("nvidia/" + name);
  data += "more text";
  const auto file = gpubin::File::copy(data.data(), data.size(), {.scan = true});
  ASSERT_EQ(file.info().bundle_count, 2U);
  ASSERT_THAT(targets_of(file, 0), ElementsAre("sm_80", "sm_120", "compute_75"));
  EXPECT_TRUE(bytes_of(file.image(0, 1)) == sample("nvidia/first-120.cubin"));
  EXPECT_EQ(bytes_of(file.image(0, 2)), sample("nvidia/first-75.ptx"));
  EXPECT_TRUE(bytes_of(file.image(1, 0)) == sample("nvidia/second-80.cubin"));
}

TEST(Scan, RunsUnaskedOnALinkedFileThatHasOnlyLeftovers) {
  const gpubin::File file = open_sample("nvidia/leftovers.so");
  ASSERT_EQ(file.info().bundle_count, 2U);
  EXPECT_EQ(gpubin::Selection(file, "sm_80").info().coverage, GPUBIN_COVERAGE_FULL);
  EXPECT_GT(open_sample("nvidia/rdc-program").info().unscanned_bytes, 0U);
}

TEST(OptixIr, IsAnImageThatNeedsCompiling) {
  const gpubin::File file = open_sample("nvidia/second.optixir");
  EXPECT_THAT(targets_of(file), ElementsAre("compute_80"));
  EXPECT_EQ(file.image(0, 0).info().kind_id, GPUBIN_KIND_OPTIX_IR);
  EXPECT_EQ(file.label(0, 0).need, GPUBIN_NEED_COMPILING);
}

}  // namespace
}  // namespace test
