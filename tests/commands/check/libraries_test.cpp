// Libraries that run only in part: a vendor's, and anyone else's.
#include "support/containers.h"
#include "support/json.h"

namespace test {
namespace {

using testing::EndsWith;

// As a vendor builds a library: general kernels for three GPUs, and special ones for two others.
std::string library(const std::string& name, const std::string& soname) {
  return library_with(name, ".hip_fatbin",
                      hip_bundle({"gfx906", "gfx908", "gfx1030"}) + hip_bundle({"gfx908"}) +
                          hip_bundle({"gfx1100"}),
                      {"-Wl,-soname," + soname});
}

Outcome check_on(const std::string& path, const std::string& targets, Strings more = {}) {
  more.insert(more.begin(), {"check", path, "--target", targets});
  return gpubin_cli(more);
}

TEST(VendorLibrary, PassesByDesignAndStaysPartial) {
  const std::string path = library("librccl.so", "librccl.so.1");
  const Outcome checked = check_on(path, "gfx906", {"--json"});
  EXPECT_EQ(checked.status, 0);
  const nlohmann::json file = json_of(checked)["files"].at(0);
  EXPECT_EQ(file["library"], "RCCL");
  const nlohmann::json& device = file["devices"].at(0);
  EXPECT_EQ(device["coverage"], "partial");
  EXPECT_EQ(device["by_design"], true);
  EXPECT_EQ(device["fix"], "");
  EXPECT_THAT(device["explanation"].get<std::string>(), Not(HasSubstr("rebuild")));
  EXPECT_THAT(check_on(path, "MI50").out, testing::StartsWith(path + " will run on MI50.\n"));
}

TEST(VendorLibrary, FailsWhereOnlyItsSpecialKernelsRun) {
  const Outcome checked = check_on(library("librccl.so", "librccl.so.1"), "RX 7900 XTX");
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.out,
              EndsWith("To fix it, install a release of RCCL that supports RX 7900 XTX.\n"));
}

TEST(VendorLibrary, IsKnownByItsSonameAndNotByItsFilesName) {
  for (const char* soname : {"librccl.so.1", "librccl-0a1b2c3d.so.1.0", "libMIOpen.so.1"})
    EXPECT_EQ(check_on(library("renamed.so", soname), "gfx906").status, 0) << soname;
  for (const char* soname : {"libmine.so", "librccl_plugin.so", "libmyrccl.so", "libtorch_hip.so"})
    EXPECT_EQ(check_on(library("librccl.so", soname), "gfx906").status, 1) << soname;
}

TEST(VendorLibrary, ThatNeedsANewerRocmIsToldOnlyThat) {
  const Outcome checked =
      check_on(library("librccl.so", "librccl.so.1"), "gfx906", {"--rocm", "5.0"});
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.out, EndsWith("stops at v4.\nTo fix it, use ROCm 5.2 or later.\n"));
}

TEST(VendorLibrary, IsListedAsItIsChecked) {
  const std::string path = library("librccl.so", "librccl.so.1");
  EXPECT_THAT(gpubin_cli({"list", "--gpus", path}).out,
              AllOf(testing::ContainsRegex("gfx906 +by design"),
                    testing::ContainsRegex("gfx1100 +partial")));
  EXPECT_EQ(
      json_of(gpubin_cli({"list", "--gpus", "--json", path}))["files"][0]["gpus"][0]["by_design"],
      true);
}

TEST(VendorLibraries, ThatLackAGpuShareOneStep) {
  std::filesystem::create_directory(scratch_folder() / "lib");
  library("lib/librccl.so", "librccl.so.1");
  library("lib/librocblas.so", "librocblas.so.4");
  library("lib/libmine.so", "libmine.so");
  EXPECT_THAT(check_on(scratch_folder() / "lib", "MI300X").out,
              AllOf(HasSubstr("\nlibrccl.so and librocblas.so will not run on MI300X.\n"),
                    HasSubstr("install releases of RCCL and rocBLAS that support MI300X.\n"),
                    HasSubstr("rebuild with --offload-arch=gfx942.\n")));
}

TEST(OwnLibrary, ThatFailsAlikeOnSeveralGpusIsExplainedOnce) {
  const std::string path = library("libmine.so", "libmine.so");
  EXPECT_THAT(check_on(path, "A100 H100").out,
              HasSubstr("\n\nlibmine.so will not run on A100 or H100.\nIt was built for an AMD GPU "
                        "(gfx906, gfx908, gfx1030 and gfx1100).\n"
                        "To fix it, use a build for an NVIDIA GPU.\n\nIn "));
}

TEST(OwnLibrary, ThatDroppedAGpuFromOneFileFailsUnlessItIsAllowedTo) {
  std::filesystem::create_directory(scratch_folder() / "lib");
  const std::string folder = scratch_folder() / "lib";
  library("lib/libone.so", "libone.so");
  library("lib/libtwo.so", "libtwo.so");
  EXPECT_THAT(check_on(folder, "gfx906").out,
              HasSubstr("libone.so and libtwo.so will run only in part on gfx906.\n"));

  const Outcome one_allowed = check_on(folder, "gfx906", {"--allow-partial-in", "libone*"});
  EXPECT_EQ(one_allowed.status, 1);
  EXPECT_THAT(one_allowed.out, HasSubstr("\nlibtwo.so will run only in part on gfx906.\n"));
  const Strings both = {"--allow-partial-in", "libone*", "--allow-partial-in", "*/lib/libtwo.so"};
  EXPECT_EQ(check_on(folder, "gfx906", both).status, 0);
  EXPECT_EQ(check_on(folder, "gfx90a", both).status, 1);
}

TEST(OwnLibrary, ThatMayBePartialIsNotToldToRebuild) {
  const std::string path = library("libmine.so", "libmine.so");
  EXPECT_THAT(check_on(path, "gfx906", {"--rocm", "5.0"}).out, HasSubstr("rebuild"));
  EXPECT_THAT(check_on(path, "gfx906", {"--rocm", "5.0", "--allow-partial"}).out,
              EndsWith("To fix it, use ROCm 5.2 or later.\n"));
}

}  // namespace
}  // namespace test
