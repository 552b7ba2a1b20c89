// Pruned programs and libraries from each linker still run, also after other tools rewrite them.
#include "commands/prune/pruning.h"

namespace test {
namespace {

namespace fs = std::filesystem;

std::string without_lines(const std::string& text, const std::string& word) {
  std::string rest;
  for (const std::string& line : split(text, '\n')) {
    if (line.find(word) == std::string::npos) rest += line + "\n";
  }
  return rest;
}

class PruneLinked : public testing::TestWithParam<std::string> {
 protected:
  static std::string run(const std::string& path) {
    if (GetParam().find("shared") == std::string::npos) return output_of({path});
    return output_of({sample_path("release/linked/opener"), path});
  }

  static std::string rewritten(const std::string& path, Strings tool) {
    const std::string copy = scratch_folder() / "rewritten";
    fs::copy_file(path, copy, fs::copy_options::overwrite_existing);
    tool.push_back(copy);
    output_of(tool);
    return copy;
  }

  const Strings patchelf = {"patchelf", "--set-rpath", "/" + std::string(200, 'x')};
  const std::string original = sample_path("release/linked/" + GetParam());
  const std::string for_two = without_lines(run(original), "gfx1030");
  const std::string for_one = without_lines(for_two, "gfx908");
};

INSTANTIATE_TEST_SUITE_P(, PruneLinked,
                         testing::Values("bfd-pie", "bfd-fixed", "bfd-shared", "bfd-pie_relr",
                                         "bfd-shared_relr", "gold-pie", "gold-fixed", "gold-shared",
                                         "lld-pie", "lld-fixed", "lld-shared", "lld-pie_relr",
                                         "lld-shared_relr"),
                         [](const testing::TestParamInfo<std::string>& sample) {
                           std::string name = sample.param;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST_P(PruneLinked, ItRegistersOnlyTheKeptImagesEvenAfterOtherToolsRewriteIt) {
  const Pruned pruned = prune(original, "gfx906");
  ASSERT_THAT(for_one, HasSubstr("gfx906"));
  EXPECT_EQ(run(pruned.path), for_one);
  // Six images go, and each took at least a page.
  EXPECT_LT(fs::file_size(pruned.path), fs::file_size(original) - (6 * 4096UL));
  for (const Strings& tool :
       {Strings{"strip"}, {llvm_tool("llvm-strip")}, {"eu-strip"}, patchelf}) {
    SCOPED_TRACE(tool.front());
    const std::string copy = rewritten(pruned.path, tool);
    EXPECT_EQ(run(copy), for_one);
    const uintmax_t size = fs::file_size(copy);
    EXPECT_LT(size, fs::file_size(rewritten(original, tool)));
  }
}

TEST_P(PruneLinked, ItCanBePrunedAfterPatchelfAndThenAgain) {
  const Pruned once = prune(rewritten(original, patchelf), "gfx906,gfx908");
  EXPECT_EQ(run(once.path), for_two);
  const Pruned twice = prune(once.path, "gfx906");
  EXPECT_EQ(run(twice.path), for_one);
  // In a program with a fixed address, patchelf puts the dynamic section in the headers' way.
  if (GetParam().ends_with("fixed")) {
    EXPECT_THAT(twice.obstacles(), ElementsAre("zeroed"));
  } else {
    EXPECT_LT(fs::file_size(twice.path), fs::file_size(once.path));
  }
}

TEST(PruneObjects, AnArchiveOfMergedObjectsStillLinks) {
  const auto linked = [](const std::string& name) { return sample_path("release/linked/" + name); };
  const std::string merged = scratch_folder() / "merged.o";
  const std::string archive = scratch_folder() / "libx.a";
  const std::string program = scratch_folder() / "program";
  output_of({"ld", "-r", linked("one.o"), linked("two.o"), linked("three.o"), "-o", merged});
  output_of({"ar", "rcs", archive, linked("runtime.o"), merged, linked("ignored.o")});
  const Pruned pruned = prune(archive, "gfx906");
  EXPECT_EQ(output_of({"ar", "t", pruned.path}), output_of({"ar", "t", archive}));
  output_of({llvm_tool("clang++"), linked("opener.o"), "-u", "count", pruned.path, "-o", program});
  EXPECT_EQ(output_of({program}),
            without_lines(without_lines(output_of({linked("bfd-pie")}), "gfx1030"), "gfx908"));
}

}  // namespace
}  // namespace test
