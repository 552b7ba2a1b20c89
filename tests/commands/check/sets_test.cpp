// Folders of files that are alternatives to each other, and reports on many files.
#include "support/containers.h"
#include "support/json.h"

namespace test {
namespace {

using testing::ContainsRegex;

class Folder : public testing::Test {
 protected:
  // `target` is that of one of first.hip's code objects.
  void add(const std::string& name, const std::string& target) const {
    std::filesystem::create_directories((folder / name).parent_path());
    const char* version = target.ends_with("generic") ? "-v6.hsaco" : "-v5.hsaco";
    write_scratch("top/" + name, sample("llvm/first-" + target + version));
  }

  Outcome check(const std::string& targets, Strings more = {}) const {
    more.insert(more.begin(), {"check", folder, "--target", targets});
    return gpubin_cli(more);
  }

  std::filesystem::path folder = scratch_folder() / "top";
};

TEST_F(Folder, OfRocblasIsOneRowThatPassesOnTheGpusThatItServes) {
  add("library/Kernels.so-000-gfx1030.hsaco", "gfx1030");
  add("library/Kernels.so-000-gfx90a-xnack+.hsaco", "gfx90a:xnack+");
  add("library/Kernels.so-000-gfx90a-xnack-.hsaco", "gfx90a:xnack-");
  add("library/TensileLibrary_Type_HH_gfx90a.co", "gfx90a");
  EXPECT_EQ(check("gfx1030 gfx90a:xnack+ gfx90a:xnack-").status, 0);

  const Outcome checked = check("gfx1030 gfx1100");
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.out, AllOf(HasSubstr("library/* will not run on gfx1100.\nIt has files for "
                                           "gfx90a and gfx1030, but none for gfx1100.\n"),
                                 ContainsRegex("\\* \\(4 files\\) +native +none\n$")));
  const nlohmann::json result = json_of(check("gfx1030", {"--json"}));
  EXPECT_EQ(result["sets"].at(0)["devices"].at(0)["decided_by"], result["files"].at(0)["path"]);
  EXPECT_EQ(result["files"].at(3)["set"], 0);
  EXPECT_EQ(result["files"].at(3)["devices"].at(0)["passed"], true);
  EXPECT_EQ(result["files"].at(3)["devices"].at(0)["coverage"], "none");
}

TEST_F(Folder, FailsIfAFileThatIsNamedForTheGpuDoesNotRunOnIt) {
  add("Kernels.so-000-gfx1030.hsaco", "gfx1030");
  add("TensileLibrary_gfx1030.co", "gfx1100");
  const Outcome checked = check("gfx1030");
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.out, HasSubstr("TensileLibrary_gfx1030.co: It has no code for gfx1030"));
}

TEST_F(Folder, MayHaveAFolderForEachGpu) {
  add("hsa/gfx906/a.co", "gfx906");
  add("hsa/gfx906/deep/b.co", "gfx906");
  add("hsa/gfx1030/c.co", "gfx1030");
  add("hsa/amd-gfx11xx/d.co", "gfx1100");
  add("hsa/amd-gfx11xx/e.co", "gfx1101");
  add("hsa/amd-gfx908/f.co", "gfx908");
  EXPECT_THAT(check("gfx906 gfx1101").out,
              AllOf(ContainsRegex("amd-\\*/ \\(3 files\\) +none +native"),
                    ContainsRegex("\n\\*/ \\(3 files\\) +native +none")));
}

TEST_F(Folder, NeedsEveryKernelWhoseFilesAreNamedAlike) {
  add("build-gfx906/axpy_gfx906.hsaco", "gfx906");
  add("build-gfx906/axpy_GFX1030.hsaco", "gfx1030");
  EXPECT_EQ(check("gfx906 gfx1030").status, 0);
  add("build-gfx906/gemm_gfx906.hsaco", "gfx906");
  EXPECT_EQ(check("gfx906").status, 0);
  EXPECT_THAT(check("gfx1030").out, HasSubstr("gemm_gfx906.hsaco will not run on gfx1030"));
}

TEST_F(Folder, MayServeAGpuWithGenericCode) {
  add("k.gfx906.hsaco", "gfx906");
  add("k.gfx11-generic.hsaco", "gfx11-generic");
  EXPECT_EQ(check("gfx1102").status, 0);
  EXPECT_THAT(check("gfx1102", {"--rocm", "6.3"}).out, HasSubstr("use ROCm 6.4 or later."));
}

TEST_F(Folder, HasNoSetAmongFilesThatAreNamedOrWhoseNamesHaveNoGpu) {
  add("a_gfx906.hsaco", "gfx906");
  add("a_gfx1030.hsaco", "gfx1030");
  EXPECT_EQ(gpubin_cli({"check", folder / "a_gfx906.hsaco", folder / "a_gfx1030.hsaco", "--target",
                        "gfx906"})
                .status,
            1);
  add("b1.hsaco", "gfx906");
  add("b2.hsaco", "gfx1030");
  EXPECT_EQ(check("gfx906").status, 1);
}

TEST_F(Folder, WithManyFilesShowsOnlyThoseThatFail) {
  for (int i = 0; i < 30; ++i) add("good" + std::to_string(i), "gfx906");
  EXPECT_EQ(check("MI50").out, folder.string() +
                                   " will run on MI50.\n\nAll 30 files with GPU code pass; "
                                   "--verbose lists them.\n");
  add("bad", "gfx908");
  EXPECT_THAT(check("MI50").out, AllOf(ContainsRegex("bad +none"), Not(HasSubstr("good")),
                                       HasSubstr("30 passed and 0 did not")));
  EXPECT_THAT(check("MI50", {"--verbose"}).out, ContainsRegex("good29 +native"));
}

TEST_F(Folder, IsToldOfOneRocmThatCuresEveryFile) {
  add("old", "gfx906");
  add("new", "gfx9-generic");
  EXPECT_THAT(check("gfx906", {"--rocm", "5.0"}).out,
              AllOf(HasSubstr("new and old will not run"), HasSubstr("use ROCm 6.4 or later."),
                    Not(HasSubstr("5.2"))));
}

TEST_F(Folder, OfFoldersForEachGpuIsCalledByItsName) {
  add("hsa/gfx906/a.co", "gfx906");
  add("hsa/gfx908/a.co", "gfx908");
  EXPECT_THAT(check("gfx1030 gfx906").out, HasSubstr("\nhsa/*/ will not run on gfx1030.\n"));
}

TEST_F(Folder, PassesOverADeviceCompilersOwnLibraries) {
  add("k.hsaco", "gfx906");
  write_scratch("top/crt0.o", ".version 6.0\n.target sm_30\n.visible .entry __main() { ret; }\n");
  const std::string object = write_scratch("top/sin.o", sample("llvm/relocatable.hsaco"));
  ASSERT_EQ(execute({"ar", "rcS", folder / "libm.a", object, folder / "crt0.o"}).status, 0);
  EXPECT_EQ(json_of(check("gfx906", {"--json"}))["passed_over"].size(), 3U);

  ASSERT_EQ(execute({"ar", "rcS", folder / "kernels.a", folder / "k.hsaco"}).status, 0);
  EXPECT_THAT(check("gfx1030").out, ContainsRegex("kernels.a +none"));
}

TEST_F(Folder, PassesOverAnObjectWhoseGpusGccHasYetToChoose) {
  if (!paths::kHaveGccOffload) GTEST_SKIP() << "its sample needs GCC's offload compilers";
  add("k.hsaco", "gfx906");
  const std::string object = write_scratch("top/region.o", sample("gcc/region.o"));
  EXPECT_EQ(check("gfx906").status, 0);
  EXPECT_THAT(gpubin_cli({"check", object, "--target", "gfx906"}).out,
              testing::EndsWith("\nIt has not been linked, and GCC chooses the GPUs only when it "
                                "links.\nTo fix it, link it into a program or library first.\n"));
}

TEST_F(Folder, MayHoldLibrariesForOtherSystemsUnlessTheyHaveGpuCode) {
  add("k.hsaco", "gfx906");
  const auto compile = [&](const std::string& triple, const std::string& section) {
    const std::string source =
        write_scratch("x.c", "__attribute__((section(\"" + section + "\"))) int x = 1;\n");
    ASSERT_EQ(
        execute({llvm_tool("clang"), "--target=" + triple, "-c", source, "-o", folder / triple})
            .status,
        0);
  };
  compile("arm64-apple-macos", "__DATA,__data");
  compile("s390x-linux-gnu", ".data");
  EXPECT_EQ(check("gfx906").status, 0);
  EXPECT_EQ(gpubin_cli({"list", folder / "arm64-apple-macos"}).status, 2);

  compile("x86_64-apple-macos", "__NV_CUDA,__nv_fatbin");
  EXPECT_THAT(check("gfx906").err, HasSubstr("cannot read Mach-O"));
}

TEST_F(Folder, HasItsProgramsWithNoSectionTableScanned) {
  add("k.hsaco", "gfx906");
  std::string program = read_file(library_with("libk.so", ".hip_fatbin", hip_bundle({"gfx908"})));
  constexpr size_t kSectionTableOffset = 0x28;
  constexpr size_t kSectionCountAndNames = 0x3c;
  program.replace(kSectionTableOffset, 8, 8, '\0').replace(kSectionCountAndNames, 4, 4, '\0');
  write_scratch("top/stripped", program);
  const Outcome checked = check("gfx906");
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.out,
              HasSubstr("It has no code for gfx906:sramecc+:xnack-, only for gfx908."));
}

TEST_F(Folder, FailsForAThirdVendorsProgramAndCountsWhatItPassesOver) {
  add("k.hsaco", "gfx906");
  write_scratch("top/k.bc", sample("llvm/device.bc"));
  write_scratch("top/sycl.o",
                clang_bundle({{"sycl-spir64-unknown-unknown-", sample("llvm/host.bc")}}));
  const Outcome checked = check("gfx906", {"--verbose"});
  EXPECT_EQ(checked.status, 0);
  EXPECT_THAT(checked.out, ContainsRegex("Passed over 2 files.*k.bc\n.*sycl.o\n"));
  EXPECT_EQ(json_of(check("gfx906", {"--json"}))["passed_over"].size(), 2U);

  library_with("top/libintel.so", "__CLANG_OFFLOAD_BUNDLE__sycl-spir64",
               sample("embedded/first.spv"));
  EXPECT_THAT(check("gfx906").out, HasSubstr("libintel.so will not run on gfx906"));
}

}  // namespace
}  // namespace test
