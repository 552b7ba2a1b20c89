#include "support/containers.h"
#include "support/json.h"
#include "support/terminal.h"

namespace test {
namespace {

nlohmann::json sizes(const std::string& path, Strings flags = {}) {
  flags.insert(flags.begin(), {"size", "--json", path});
  const Outcome outcome = gpubin_cli(flags);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json_of(outcome);
}

std::map<std::string, uint64_t> by(const char* key, const nlohmann::json& rows,
                                   const char* figure = "stored_bytes") {
  std::map<std::string, uint64_t> figures;
  for (const nlohmann::json& row : rows) figures[row.at(key)] = row.at(figure);
  return figures;
}

size_t size_of_code_object(const std::string& target) {
  return sample("llvm/first-" + target + "-v5.hsaco").size();
}

TEST(Size, ATargetHasTheBytesOfItsImages) {
  const std::string bundles = hip_bundle({"gfx906", "gfx1030"}) + hip_bundle({"gfx906"});
  const nlohmann::json file = sizes(write_scratch("two.hipfb", bundles))["files"][0];
  EXPECT_EQ(file["targets"][0]["target"], "gfx906");
  EXPECT_EQ(file["targets"][0]["stored_bytes"], 2 * size_of_code_object("gfx906"));
  EXPECT_EQ(file["stored_bytes"],
            (2 * size_of_code_object("gfx906")) + size_of_code_object("gfx1030"));
  EXPECT_TRUE(file["needed_bytes"].is_null());
}

TEST(Size, ImagesThatShareAStreamDivideIt) {
  constexpr size_t kHeaderSize = 32;
  const nlohmann::json result = sizes(sample_path("llvm/compressed-v3.hipfb"));
  EXPECT_EQ(result["stored_bytes"], sample("llvm/compressed-v3.hipfb").size() - kHeaderSize);
  EXPECT_NEAR(result["targets"][0]["stored_bytes"], result["targets"][1]["stored_bytes"], 100);
}

TEST(Size, AGpuNeedsOnlyItsBestImage) {
  const std::string path =
      write_scratch("x.hipfb", hip_bundle({"gfx90a", "gfx90a:xnack-", "gfx1030", "gfx1100"}));
  const nlohmann::json file = sizes(path, {"--target", "gfx90a:xnack-,gfx1030,H100"})["files"][0];
  EXPECT_EQ(file["needed_bytes"],
            size_of_code_object("gfx90a:xnack-") + size_of_code_object("gfx1030"));
  EXPECT_THAT(file["unserved_gpus"], ElementsAre("H100"));
}

TEST(Size, PtxIsNeededOnlyWithoutACubinOrOnRequest) {
  if (!paths::kHaveCuda) GTEST_SKIP() << "it needs the CUDA samples";
  const auto needed = [](const Strings& flags) {
    Strings targets;
    const nlohmann::json rows = sizes(sample_path("nvidia/zstd.fatbin"), flags)["targets"];
    for (const auto& [target, bytes] : by("target", rows, "needed_bytes")) {
      if (bytes > 0) targets.push_back(target);
    }
    return targets;
  };
  EXPECT_THAT(needed({"--target", "8.9"}), ElementsAre("sm_86"));
  EXPECT_THAT(needed({"--target", "9.0"}), ElementsAre("compute_75"));
  EXPECT_THAT(needed({"--target", "8.9", "--keep-ptx"}), ElementsAre("compute_75", "sm_86"));
}

TEST(Size, AKernelHasTheSizeOfItsSymbolAndATemplateTheSumOfItsKernels) {
  const std::string image = write_scratch(
      "x.hsaco", unbundled("release/solver-1.hipfb", "o", "hipv4-amdgcn-amd-amdhsa--gfx906"));
  const nlohmann::json file =
      sizes(sample_path("release/solver-1.hipfb"), {"--kernels", "--target", "gfx906"})["files"][0];
  const std::string symbols = execute({llvm_tool("llvm-nm"), "-CS", "--radix=d", image}).out;
  uint64_t sum = 0;
  ASSERT_EQ(file["kernels"].size(), 6U);
  for (const auto& [name, bytes] : by("name", file["kernels"])) {
    EXPECT_THAT(symbols,
                testing::AnyOf(HasSubstr("0" + std::to_string(bytes) + " T " + name + "\n"),
                               HasSubstr("0" + std::to_string(bytes) + " W " + name + "\n")));
    sum += bytes;
  }
  EXPECT_EQ(sum + file["outside_kernels_bytes"].get<uint64_t>(), read_file(image).size());
  auto kernels = by("name", file["kernels"]);
  EXPECT_EQ(by("name", file["templates"])["solver::fill"],
            kernels["void solver::fill<int>(int*, int)"] +
                kernels["void solver::fill<double>(double*, double)"]);
}

TEST(Size, AKernelInPtxReachesItsClosingBrace) {
  const std::string first = ".entry a()\n{\n{\n}\nret;\n}";
  const std::string second = ".entry b(.param .u32 n)\n{\nret;\n}";
  const std::string path = write_scratch("x.ptx", ".version 7.0\n.target sm_70\n" + first +
                                                      "\n.func f()\n{\nret;\n}\n" + second + "\n");
  auto kernels = by("name", sizes(path, {"--kernels"})["files"][0]["kernels"]);
  EXPECT_EQ(kernels["a"], first.size());
  EXPECT_EQ(kernels["b"], second.size());
}

TEST(Size, APackageIsTheSumOfItsMembers) {
  const std::string zip = scratch_folder() / "x.whl";
  const Strings members = {sample_path("llvm/libhip.so"), sample_path("llvm/plain.hipfb")};
  ASSERT_EQ(execute({"zip", "-qj", zip, members[0], members[1], sample_path("llvm/host.o")}).status,
            0);
  const nlohmann::json result = sizes(zip);
  EXPECT_EQ(result["files"].size(), 2U);
  EXPECT_EQ(result["stored_bytes"], sizes(members[0])["stored_bytes"].get<uint64_t>() +
                                        sizes(members[1])["stored_bytes"].get<uint64_t>());
}

TEST(Size, OnlyATerminalGetsBars) {
  const Strings arguments = {"size", sample_path("llvm/libhip.so"), "--target", "gfx906"};
  EXPECT_THAT(gpubin_cli(arguments).out, AllOf(HasSubstr("could go"), Not(HasSubstr("█"))));
  EXPECT_THAT(gpubin_on_terminal(arguments).out, AllOf(HasSubstr("█"), HasSubstr("░")));
}

TEST(Size, NoGpuCodeIsAnAnswerAndDamageIsAnError) {
  EXPECT_EQ(gpubin_cli({"size", sample_path("llvm/host.o")}).status, 1);
  const std::string bundle = hip_bundle({"gfx906"});
  const Outcome outcome =
      gpubin_cli({"size", write_scratch("cut.hipfb", bundle + bundle.substr(0, 200))});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("cut.hipfb: "));
}

}  // namespace
}  // namespace test
