// PTX as people write it. What nvcc writes is in ../nvidia.
#include <regex>

#include "support/files.h"

namespace test {
namespace {

constexpr const char* kSource = R"(// .target sm_20
/* .entry commented() {} */
  .version 8.0
  .target sm_90a, debug
  .address_size 64
.extern .global .u32 elsewhere;
.global .align 4 .u32 counter = 7, table[2][3];
.const .f64 weights[] = {1.0, 2.0, 3.0};
.func (.param .u32 result) helper(.param .u64 .ptr .global p) { ret; }
.visible .entry idle { ret; }
.visible .entry mixed(.param .u8 tag, .param .align 8 .b8 pair[16], .param .u16 s,
                      .param .u64 .ptr .global .align 16 out) .maxntid 64, 1, 1 {
  .pragma "}";
  { ret; }
}
)";

void expect_the_source(const std::string& text) {
  const gpubin::File file = open_bytes(text);
  ASSERT_THAT(targets_of(file), ElementsAre("compute_90a"));
  EXPECT_THAT(kernels_of(file.image(0, 0)), ElementsAre("idle()", "mixed(0+1 8+16 24+2 32+8)"));
  EXPECT_THAT(variables_of(file.image(0, 0)), ElementsAre("counter:4", "table:24", "weights:24"));
}

TEST(Ptx, DeclarationsAreReadPastCommentsAndBodies) { expect_the_source(kSource); }

TEST(Ptx, HowAnEditorSavedItChangesNothing) {
  expect_the_source(std::regex_replace(kSource, std::regex("\n"), "\r\n"));
  expect_the_source(std::regex_replace(kSource, std::regex("\n"), "\r"));
  expect_the_source(std::string("\xEF\xBB\xBF") + kSource);
  expect_the_source(kSource + std::string(3, '\0'));
}

TEST(Ptx, AKernelThatIsCutShortIsDamage) {
  const std::string text = kSource;
  for (size_t size = text.find(" mixed("); size <= text.rfind('}'); ++size) {
    EXPECT_THAT(FAILURE(DAMAGED, open_bytes(text.substr(0, size)).image(0, 0)),
                HasSubstr("the PTX "))
        << size;
  }
}

TEST(Ptx, ANulWouldHideTheRestFromTheDriver) {
  EXPECT_THAT(FAILURE(DAMAGED, open_bytes(std::string(kSource) + '\0' + "more").image(0, 0)),
              HasSubstr("NUL"));
}

TEST(Ptx, GnuAssemblyIsNotTakenForIt) {
  EXPECT_EQ(open_bytes(".version \"01.01\"\n").info().bundle_count, 0U);
}

TEST(Ptx, NeedsADriverThatKnowsItsVersion) {
  const gpubin::File file = open_bytes(".version 9.1\n.target sm_80\n.entry k() { ret; }\n");
  EXPECT_THAT(ranking(file, "8.9", {.cuda_driver_version = 13010}), ElementsAre("compute_80"));
  EXPECT_THAT(explanation(file, "8.9", {.cuda_driver_version = 12040}),
              HasSubstr("PTX 9.1 needs driver 590 (CUDA 13.1); this one is for CUDA 12.4"));
}

}  // namespace
}  // namespace test
