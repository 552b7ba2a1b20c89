#include <regex>

#include "support/containers.h"
#include "support/files.h"

namespace test {
namespace {

constexpr const char* kId = "hip-amdgcn-amd-amdhsa--gfx906";

std::string entry(const std::string& leader, const std::string& text) {
  return "\n" + leader + " __CLANG_OFFLOAD_BUNDLE____START__ " + kId + "\n" + text + "\n" + leader +
         " __CLANG_OFFLOAD_BUNDLE____END__ " + kId + "\n";
}

std::string with_crlf(const std::string& text) {
  return std::regex_replace(text, std::regex("\n"), "\r\n");
}

TEST(TextBundle, EveryCommentStyleGivesWhatTheBundlerUnbundlesWithEitherLineEnding) {
  for (const std::string type : {"hipi", "s", "ll"}) {
    const std::string name = "llvm/text." + type;
    const gpubin::File file = open_sample(name);
    const gpubin::File saved = open_bytes("\xEF\xBB\xBF" + with_crlf(sample(name)));
    EXPECT_THAT(targets_of(file), testing::IsSupersetOf({"gfx906:xnack+", "gfx906:xnack-"}));
    ASSERT_EQ(targets_of(saved), targets_of(file));
    for (size_t image = 0; image < file.bundle(0).image_count; ++image) {
      const std::string expected = unbundled(name, type, file.label(0, image).id);
      EXPECT_EQ(bytes_of(file.image(0, image)), expected);
      EXPECT_EQ(bytes_of(saved.image(0, image)), with_crlf(expected));
    }
  }
}

TEST(TextBundle, AMarkerInARawStringEndsNothing) {
  const gpubin::File file = open_sample("llvm/marker.hipi");
  ASSERT_EQ(file.bundle(0).image_count, 3U);
  for (size_t image = 0; image < 3; ++image) {
    EXPECT_THAT(bytes_of(file.image(0, image)),
                AllOf(HasSubstr("char stray[]"), HasSubstr("after_the_strings")));
  }
}

TEST(TextBundle, WhatOnlyLooksLikeARawStringHidesNoMarker) {
  for (const std::string text :
       {R"(char c = '"'; // R"()", R"(/* R"( */)", R"(f("R\"(");)", R"(int n = 1'0; FOOR"(";)"}) {
    EXPECT_EQ(bytes_of(open_bytes(entry("//", text)).image(0, 0)), text);
  }
}

TEST(TextBundle, OneThatReadsTwoWaysIsSaidToBeAmbiguous) {
  EXPECT_THAT(FAILURE(AMBIGUOUS, open_bytes(entry("#", "a") + entry("#", "b"))),
              HasSubstr("could end at line 4 or at line 8"));
}

TEST(TextBundle, AnEntryWithNoEndIsDamage) {
  const std::string whole = entry(";", "text");
  for (size_t size = 8; size < whole.size() - 1; ++size)
    FAILURE(DAMAGED, open_bytes(whole.substr(0, size)));
}

TEST(TextBundle, MayBeCompressed) {
  EXPECT_EQ(bytes_of(open_bytes(compressed_bundle(entry("//", "int x;"), 3)).image(0, 0)),
            "int x;");
}

}  // namespace
}  // namespace test
