#include "support/containers.h"
#include "support/json.h"

namespace test {
namespace {

using testing::ContainsRegex;

TEST(List, GivesALineToEachTargetInOrderOfAge) {
  const std::string path = write_scratch(
      "two.hipfb", hip_bundle({"gfx1030", "gfx90a", "gfx906", "gfx803"}) + hip_bundle({"gfx906"}));
  const Outcome listed = gpubin_cli({"list", path});
  EXPECT_EQ(listed.status, 0);
  EXPECT_THAT(split(listed.out, '\n'),
              ElementsAre(path + ": 2 bundles, 5 images",
                          ContainsRegex("^  gfx803 +in 1 bundle +[0-9.]+ kB$"),
                          ContainsRegex("^  gfx906 +in 2 bundles "), ContainsRegex("^  gfx90a "),
                          ContainsRegex("^  gfx1030 ")));
}

TEST(List, JsonHasEachImageButNoHostPlaceholder) {
  const std::string path = write_scratch("one.hipfb", hip_bundle({"gfx906:xnack+"}));
  const nlohmann::json file = json_of(gpubin_cli({"list", "--json", path}))["files"].at(0);
  EXPECT_EQ(file["path"], path);
  const nlohmann::json& images = file["bundles"].at(0)["images"];
  ASSERT_EQ(images.size(), 1U);
  EXPECT_EQ(images[0]["target"], "gfx906:xnack+");
  EXPECT_EQ(images[0]["size"], sample("llvm/first-gfx906:xnack+-v5.hsaco").size());
}

TEST(List, KernelsAreDemangledForPeopleOnly) {
  const std::string path = sample_path("llvm/second.o");
  EXPECT_THAT(gpubin_cli({"list", "--kernels", path}).out,
              HasSubstr("kernel scale(float*, float)"));
  EXPECT_THAT(gpubin_cli({"list", "--kernels", "--json", path}).out, HasSubstr("\"_Z5scalePff\""));
}

TEST(List, NoGpuCodeIsANoAndAnErrorBeatsIt) {
  const Outcome nothing = gpubin_cli({"list", sample_path("llvm/host1.so")});
  EXPECT_EQ(nothing.status, 1);
  EXPECT_THAT(nothing.out, HasSubstr("holds no GPU code"));

  const Outcome mixed = gpubin_cli({"list", "--json", "/no/such/file", sample_path("llvm/host1.so"),
                                    sample_path("llvm/plain.hipfb")});
  EXPECT_EQ(mixed.status, 2);
  EXPECT_EQ(mixed.err, "gpubin: /no/such/file: No such file or directory\n");
  EXPECT_EQ(json_of(mixed)["files"].at(2)["bundles"].size(), 1U);
}

TEST(List, TextFromAFileStaysText) {
  const std::string path =
      write_scratch("a\x1b[2J\xff\n", clang_bundle({{"evil\x1b]0;\a\xc2\x9b\xff", "?"}}));
  for (const Strings& flags : {Strings{}, {"--images"}, {"--kernels"}, {"--json"}}) {
    Strings arguments = {"list", path};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    const Outcome listed = gpubin_cli(arguments);
    EXPECT_THAT(listed.out, HasSubstr("evil"));
    EXPECT_TRUE(std::ranges::all_of(listed.out + listed.err, [](char c) {
      return c == '\n' || (c >= ' ' && c <= '~');
    })) << listed.out;
  }
}

TEST(List, ReadsAPipe) {
  const Outcome listed = execute({"sh", "-c", R"(cat "$1" | "$0" list /dev/stdin)", paths::kProgram,
                                  sample_path("llvm/libhip.so")});
  EXPECT_THAT(listed.out, HasSubstr("2 bundles, 5 images"));
}

TEST(List, GpusAreThoseThatItRunsOnWithAFeatureOnlyWhereItMatters) {
  const std::string path =
      write_scratch("gpus.hipfb", hip_bundle({"gfx90a:xnack+", "gfx906", "gfx11-generic"}));
  EXPECT_THAT(gpubin_cli({"list", "--gpus", path}).out,
              AllOf(ContainsRegex("\n    gfx906 +native +from ROCm 5.2 +MI50"),
                    ContainsRegex("\n    gfx90a:xnack\\+ +native"),
                    ContainsRegex("\n    gfx1102 +generic +from ROCm 6.4 +RX 7600"),
                    Not(HasSubstr("xnack-")), Not(HasSubstr("gfx908"))));
}

}  // namespace
}  // namespace test
