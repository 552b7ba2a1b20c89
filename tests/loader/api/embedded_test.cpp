// GPU code in the files of frameworks, and in plain data.
#include "support/process.h"

namespace test {
namespace {

gpubin::File scanned(const std::string& data) {
  return gpubin::File::copy(data.data(), data.size(), {.scan = true});
}

std::string repeated(const std::string& text, size_t total) {
  std::string result;
  while (result.size() < total) result += text;
  return result;
}

TEST(Aks2, GivesBackEachVariantThatCompiled) {
  const gpubin::File file = open_sample("embedded/family.aks2");
  ASSERT_THAT(targets_of(file), ElementsAre("gfx1100", "gfx1101", "gfx1100"));
  EXPECT_STREQ(file.label(0, 2).id, "k-c--Arch_gfx1100");
  EXPECT_STREQ(file.label(0, 2).compression, "xz");
  EXPECT_TRUE(bytes_of(file.image(0, 1)) == sample("embedded/gfx1101.hsaco"));
  EXPECT_TRUE(bytes_of(file.image(0, 2)) == sample("embedded/gfx1100.hsaco"));
  EXPECT_THAT(ranking(file, "gfx1101"), ElementsAre("gfx1101"));
  EXPECT_THAT(ranking(file, "gfx1103"), IsEmpty());
}

TEST(Aks2, AnImageWhoseNameHasNoProcessorIsKnownByItsHeader) {
  EXPECT_THAT(targets_of(open_sample("embedded/product.aks2")),
              ElementsAre("gfx1100", "gfx1100", "gfx1101"));
}

TEST(Aks2, EveryCutIsDamage) {
  const std::string whole = sample("embedded/family.aks2");
  for (size_t size = 8; size < whole.size(); size += 7) {
    ASSERT_THAT(FAILURE(DAMAGED, open_bytes(whole.substr(0, size))),
                HasSubstr("test.bin: damaged at offset"))
        << size;
  }
}

TEST(Aks2, ItsStatedSizesAreHeldToTheLimits) {
  const std::string whole = sample("embedded/family.aks2");
  EXPECT_THAT(FAILURE(LIMIT, open_bytes(patched(whole, 8, 5000U))),
              HasSubstr("images in a bundle"));
  EXPECT_THAT(FAILURE(DAMAGED, open_bytes(patched(whole, 4, 1000U))), HasSubstr("lies outside"));
  FAILURE(LIMIT, gpubin::File::copy(whole.data(), whole.size(), {.max_image_size = 100}));
}

TEST(TritonCache, LlvmTextIsAnImageThatNeedsCompiling) {
  const gpubin::File file = open_sample("embedded/one.llir");
  EXPECT_THAT(targets_of(file), ElementsAre("gfx90a:xnack-"));
  EXPECT_EQ(file.image(0, 0).info().kind_id, GPUBIN_KIND_TEXT);
  EXPECT_EQ(file.label(0, 0).need, GPUBIN_NEED_COMPILING);
}

TEST(TritonCache, ItsIntermediateFilesArePassedOver) {
  std::filesystem::create_directory(scratch_folder() / "cache");
  for (const std::string name : {"gfx1100.hsaco", "one.llir", "one.amdgcn"})
    write_scratch("cache/" + name, sample("embedded/" + name));
  write_scratch("cache/one.json", R"({"name": "one"})");
  write_scratch("cache/one.ttir", "#loc = loc(\"one.py\":1:0)\nmodule {\n}\n");
  const Outcome checked = gpubin_cli({"check", scratch_folder() / "cache", "--target", "gfx1100"});
  EXPECT_EQ(checked.status, 0) << checked.out << checked.err;
}

TEST(TileIr, ByItselfIsAnImageWithAVersion) {
  const gpubin::Image image = open_sample("embedded/empty.tileirbc").image(0, 0);
  EXPECT_STREQ(image.info().kind, "Tile IR");
  EXPECT_STREQ(image.info().target, "tile_80");
  EXPECT_STREQ(image.info().version, "13.1");
}

TEST(TensorRt, AnEngineIsScannedUnaskedAndNamedIfThatFindsNothing) {
  EXPECT_THAT(targets_of(open_sample("embedded/one.ptx.engine")), ElementsAre("compute_80"));
  EXPECT_THAT(FAILURE(UNSUPPORTED, open_bytes(std::string("ftrt\0\0\0\0weights", 15))),
              HasSubstr("TensorRT engine"));
  EXPECT_EQ(open_bytes("ptrt is how an engine starts.").info().bundle_count, 0U);
}

TEST(CodeObject, PaddingArgumentsMayEndPastTheStatedSize) {
  // The one argument has 8 bytes, and in MessagePack a small number is a byte.
  const std::string whole = sample("embedded/gfx1100.hsaco");
  const gpubin::File file = open_bytes(patched(whole, whole.find("\xA5.size\x08") + 6, '\x7F'));
  EXPECT_THAT(kernels_of(file.image(0, 0)), ElementsAre("one(0+127)"));
}

TEST(Scan, FindsEachKindOfImageAndContainerAmongOtherStrings) {
  std::string data;
  for (const std::string name :
       {"gfx1100.hsaco", "two.hipfb", "three.hipfb", "one.offload", "one.ptx", "gfx1101.hsaco"})
    data += "a string with no NUL" + sample("embedded/" + name);
  EXPECT_EQ(open_bytes(data).info().bundle_count, 0U);
  const gpubin::File file = scanned(data);
  ASSERT_EQ(file.info().bundle_count, 4U);
  // These define the same kernel.
  ASSERT_THAT(targets_of(file, 0), ElementsAre("gfx1100", "compute_80", "gfx1101"));
  EXPECT_TRUE(bytes_of(file.image(0, 0)) == sample("embedded/gfx1100.hsaco"));
  EXPECT_EQ(bytes_of(file.image(0, 1)), sample("embedded/one.ptx"));
  EXPECT_EQ(file.bundle(1).format_id, GPUBIN_FORMAT_CLANG_BUNDLE);
  EXPECT_EQ(file.bundle(2).format_id, GPUBIN_FORMAT_COMPRESSED_BUNDLE);
  EXPECT_EQ(file.bundle(3).format_id, GPUBIN_FORMAT_OFFLOAD_BINARY);
}

TEST(Scan, TakesNoFragmentOrTemplateForPtx) {
  for (const std::string text : {".version %d.%d\n.target %s\n.entry k() { ret; }",
                                 ".version 7.0\n.target sm_80\n.entry %s() { ret; }",
                                 ".version 7.0\n.target sm_80\n.func f() { ret; }",
                                 ".version 7.0\n.target sm_80\n.entry k() { ret;"})
    EXPECT_EQ(scanned("data" + text).info().bundle_count, 0U) << text;
  EXPECT_EQ(gpubin::File::open(llvm_tool("llc"), {.scan = true}).info().bundle_count, 0U);
}

TEST(Scan, StopsWhereNearMissesWouldTakeQuadraticTime) {
  const std::string data = "data" + repeated(".version 7.0 /*", 1 << 20);
  EXPECT_THAT(FAILURE(LIMIT, scanned(data)), HasSubstr("the scan stopped"));
}

}  // namespace
}  // namespace test
