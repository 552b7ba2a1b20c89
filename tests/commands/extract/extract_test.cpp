#include <fstream>

#include "support/containers.h"
#include "support/json.h"

namespace test {
namespace {

namespace fs = std::filesystem;

fs::path folder() { return scratch_folder() / "out"; }

Outcome extract(const std::string& path, Strings flags = {}) {
  flags.insert(flags.begin(), {"extract", path, "-o", folder()});
  return gpubin_cli(flags);
}

Strings written() {
  Strings names;
  for (const auto& file : fs::recursive_directory_iterator(folder()))
    names.push_back(file.path().lexically_relative(folder()));
  std::ranges::sort(names);
  return names;
}

class Extract : public testing::Test {
 protected:
  void SetUp() override { fs::remove_all(folder()); }
};

TEST_F(Extract, WritesEachImageAsTheBundlerWould) {
  EXPECT_EQ(extract(sample_path("llvm/plain.hipfb")).status, 0);
  EXPECT_THAT(written(), ElementsAre("plain-0-gfx906_xnack+.hsaco", "plain-0-gfx906_xnack-.hsaco"));
  EXPECT_TRUE(read_file(folder() / written()[1]) == sample("llvm/unbundled-xnack-.hsaco"));
}

TEST_F(Extract, ATargetTakesWhatIsChosenForItEvenIfItMustFirstBeLinked) {
  EXPECT_EQ(extract(sample_path("llvm/libhip.a"), {"--target", "gfx906:xnack+"}).status, 0);
  EXPECT_THAT(written(),
              ElementsAre("libhip-0-rdc-old-gfx906_xnack+.bc", "libhip-1-first-gfx906_xnack+.hsaco",
                          "libhip-2-second-gfx906_xnack+.hsaco"));
  const Outcome absent = extract(sample_path("llvm/plain.hipfb"), {"--target", "gfx908"});
  EXPECT_EQ(absent.status, 1);
  EXPECT_THAT(absent.err, HasSubstr("--offload-arch=gfx908"));
}

TEST_F(Extract, AnImageIsTakenByItsOwnTarget) {
  const std::string path = write_scratch("two.hipfb", hip_bundle({"gfx906", "gfx9-generic"}));
  EXPECT_EQ(extract(path, {"--image", "gfx9-generic"}).status, 0);
  EXPECT_THAT(written(), ElementsAre("two-0-gfx9-generic.hsaco"));
  EXPECT_EQ(extract(path, {"--image", "gfx900"}).status, 1);
}

TEST_F(Extract, AnImagesTargetMayBeSpeltInAnyWay) {
  const auto takes = [](const std::string& path, const std::string& target) {
    return extract(path, {"--force", "--image", target}).status == 0;
  };
  const std::string bundle =
      write_scratch("k.hipfb", clang_bundle({{"hip-amdgcn-amd-amdhsa--gfx906:sramecc+:xnack-",
                                              sample("llvm/first-gfx906-v5.hsaco")}}));
  EXPECT_TRUE(takes(bundle, "GFX906:xnack-:sramecc+"));
  EXPECT_FALSE(takes(bundle, "gfx906"));
  const std::string ptx = write_scratch("k.ptx", ".version 7.1\n.target sm_86\n");
  EXPECT_TRUE(takes(ptx, "COMPUTE_86"));
  EXPECT_FALSE(takes(ptx, "sm_86"));
#ifdef __x86_64__
  EXPECT_TRUE(takes(sample_path("llvm/host1.offload"), "amd64"));
#endif
}

TEST_F(Extract, NamesAreSafeAndUniqueWhateverTheFileClaims) {
  const std::string bundle = clang_bundle({{"../../escape", "1"},
                                           {"/abs$(x) `y`", "2"},
                                           {"Same", "3"},
                                           {"same", "4"},
                                           {std::string(900, 'n'), "5"}});
  EXPECT_EQ(extract(write_scratch("-rf con.bin", bundle)).status, 0);
  EXPECT_THAT(
      written(),
      AllOf(testing::SizeIs(5),
            testing::Each(testing::MatchesRegex("_-rf_con-0-[a-z0-9_]{1,64}(\\.2)?\\.bin"))));
}

TEST_F(Extract, ReplacesOnlyWithForceAndNeverThroughALink) {
  const std::string victim = write_scratch("victim", "precious");
  fs::create_directories(folder());
  const fs::path link = folder() / "plain-0-gfx906_xnack+.hsaco";
  fs::create_symlink(victim, link);
  const Outcome refused = extract(sample_path("llvm/plain.hipfb"));
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("--force"));
  EXPECT_EQ(extract(sample_path("llvm/plain.hipfb"), {"--force"}).status, 0);
  EXPECT_EQ(read_file(victim), "precious");
  EXPECT_TRUE(read_file(link) == sample("llvm/unbundled-xnack+.hsaco"));
}

TEST_F(Extract, AnEntryMayLiePastFourGiB) {
  constexpr uint64_t kOffset = uint64_t{5} << 30;
  const std::string image = sample("llvm/first-gfx906-v5.hsaco");
  const std::string path = write_scratch(
      "sparse", patched(clang_bundle({{"hip-amdgcn-amd-amdhsa--gfx906", image}}), 32, kOffset));
  std::fstream(path).seekp(kOffset) << image;
  EXPECT_EQ(json_of(gpubin_cli(
                {"list", "--json", path}))["files"][0]["bundles"][0]["images"][0]["offset"],
            kOffset);
  EXPECT_EQ(extract(path).status, 0);
  EXPECT_TRUE(read_file(folder() / "sparse-0-gfx906.hsaco") == image);
}

TEST_F(Extract, BringsSplitDwarfToWhereLlvmFindsIt) {
  for (const std::string stem : {"split4", "split5"}) {
    ASSERT_EQ(extract(sample_path("llvm/" + stem + ".o")).status, 0);
    const std::string base = folder() / (stem + "-0-gfx906_xnack+");
    EXPECT_TRUE(read_file(base + ".dwo") == sample("llvm/" + stem + "_gfx906:xnack+.dwo"));
    // With the recorded name spoilt, only what was extracted can supply a parameter's name.
    const std::string image = read_file(base + ".hsaco");
    std::ofstream(base + ".hsaco") << patched(image, image.find(stem + "_gfx906"), 'X');
    const Outcome dumped = execute({llvm_tool("llvm-dwarfdump"), "--dwo", base + ".hsaco"});
    EXPECT_THAT(dumped.out, HasSubstr("\"factor\"")) << dumped.err;
  }
}

TEST(SplitDwarf, ListSaysWhetherEachImagesFileIsThere) {
  const auto states = [](const std::string& path) {
    Strings found;
    const nlohmann::json listed = json_of(gpubin_cli({"list", "--images", "--json", path}));
    for (const auto& image : listed["files"][0]["bundles"][0]["images"]) {
      EXPECT_THAT(image["split_dwarf"].at(0)["path"].get<std::string>(),
                  testing::EndsWith("_" + image["target"].get<std::string>() + ".dwo"));
      found.push_back(image["split_dwarf"].at(0)["state"]);
    }
    return found;
  };
  EXPECT_THAT(states(sample_path("llvm/split5.o")), ElementsAre("found", "found"));

  std::string moved = sample("llvm/split5.o");
  for (size_t at = 0; (at = moved.find("split5_gfx")) != std::string::npos;) moved[at] = 'X';
  write_scratch("Xplit5_gfx906:xnack+.dwo", sample("llvm/split4_gfx906:xnack+.dwo"));
  EXPECT_THAT(states(write_scratch("moved.o", moved)), UnorderedElementsAre("stale", "missing"));
}

}  // namespace
}  // namespace test
