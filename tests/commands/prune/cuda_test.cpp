// NVIDIA's own tools read and link what `gpubin prune` writes.
#include <set>

#include "commands/prune/pruning.h"

namespace test {
namespace {

std::string cuda_sample(const std::string& name) { return sample_path("release/cuda/" + name); }

// The images that cuobjdump finds, each as in "sm_90.cubin".
std::set<std::string> listed_by_cuobjdump(const std::string& path) {
  std::set<std::string> kinds;
  for (const std::string& line :
       split(output_of({paths::kCuobjdump, "-all", "-lelf", "-lptx", path}), '\n')) {
    if (line.find("sm_") != std::string::npos) kinds.insert(line.substr(line.rfind("sm_")));
  }
  return kinds;
}

std::string decoded_by_cuobjdump(const std::string& path) {
  const std::string text = output_of({paths::kCuobjdump, "-all", "-elf", "-arch", "sm_90", path});
  std::string rest;
  for (const std::string& line : split(text, '\n')) {
    if (line != "compressed") rest += line + "\n";
  }
  return rest;
}

TEST(PruneCuda, ALibraryKeepsTheCubinsOfItsGpuInBothSections) {
  const Pruned pruned = prune(cuda_sample("libboth.so"), "H100");
  EXPECT_THAT(listed_by_cuobjdump(pruned.path), ElementsAre("sm_90.cubin"));
  EXPECT_THAT(contents_of(pruned.path), ElementsAre("sm_90", "sm_90", "sm_90"));
  EXPECT_THAT(pruned.obstacles(), IsEmpty());
}

TEST(PruneCuda, AVendorsLibraryKeepsOnlyItsOwnFamilysSpecialKernels) {
  namespace fs = std::filesystem;
  const fs::path folder = scratch_folder() / "lib";
  fs::create_directory(folder);
  Strings archive = {llvm_tool("llvm-ar"), "rc", folder / "libnccl_static.a"};
  for (const char* name : {"general", "sm_89", "sm_100"})
    archive.push_back(cuda_sample(name + std::string(".fatbin")));
  output_of(archive);
  const std::string pruned = prune(folder, "A100").path + "/libnccl_static.a";
  EXPECT_THAT(contents_of(pruned), ElementsAre("sm_80", "sm_89", ""));
  EXPECT_EQ(gpubin_cli({"check", pruned, "--target", "A100,L40S"}).status, 0);
  EXPECT_EQ(gpubin_cli({"check", pruned, "--target", "B200"}).status, 1);
}

TEST(PruneCuda, KeepPtxLeavesAFallbackForLaterGpus) {
  EXPECT_THAT(listed_by_cuobjdump(prune(cuda_sample("first.o"), "H100", {"--keep-ptx"}).path),
              ElementsAre("sm_80.ptx", "sm_90.cubin"));
  EXPECT_THAT(listed_by_cuobjdump(prune(cuda_sample("first.o"), "B200").path),
              ElementsAre("sm_80.ptx"));
}

TEST(PruneCuda, AFatbinIsWhatFatbinaryWouldHaveWritten) {
  const Pruned pruned = prune(sample_path("nvidia/plain.fatbin"), "8.6");
  EXPECT_EQ(read_file(pruned.path), sample("nvidia/only-86.fatbin"));
}

TEST(PruneCuda, CuobjdumpDecodesCompressedCubins) {
  const std::string original = cuda_sample("libboth.so");
  const Pruned pruned = prune(original, "H100", {"--compress"});
  const gpubin::File file = gpubin::File::open(pruned.path);
  EXPECT_EQ(file.label(0, 0).compression_id, GPUBIN_COMPRESSION_ZSTD);
  EXPECT_THAT(decoded_by_cuobjdump(pruned.path), HasSubstr("saxpy"));
  EXPECT_EQ(decoded_by_cuobjdump(pruned.path), decoded_by_cuobjdump(prune(original, "H100").path));
}

TEST(PruneCuda, Lz4BecomesZstdUnlessTheDriverIsTooOld) {
  const std::string original = sample_path("nvidia/lz4.fatbin");
  const Pruned pruned = prune(original, "H100", {"--compress"});
  EXPECT_THAT(output_of({paths::kCuobjdump, "-ptx", pruned.path}), HasSubstr(".entry saxpy"));
  EXPECT_EQ(gpubin::File::open(pruned.path).label(0, 0).compression_id, GPUBIN_COMPRESSION_ZSTD);
  EXPECT_EQ(gpubin_cli({"prune", original, "--target", "A100", "--compress", "--cuda-driver", "535",
                        "-o", scratch_folder() / "refused"})
                .status,
            1);
}

TEST(PruneCuda, ARelocatableObjectStillLinks) {
  const std::string object = scratch_folder() / "pruned.o";
  const std::string linked = scratch_folder() / "linked.cubin";
  std::filesystem::rename(prune(cuda_sample("relocatable.o"), "H100", {"--compress"}).path, object);
  output_of({std::string(paths::kCudaBin) + "/nvlink", "-arch=sm_90", "-kernels-used=big", object,
             "-o", linked});
  EXPECT_THAT(kernels_of(gpubin::File::open(linked).image(0, 0)),
              testing::Contains(HasSubstr("big")));
}

TEST(PruneCuda, ALibraryThatRanInPartStillFailsTheCheck) {
  const Pruned pruned = prune(cuda_sample("libpartial.so"), "A100");
  const Outcome checked = gpubin_cli({"check", "--json", pruned.path, "--target", "A100"});
  EXPECT_EQ(checked.status, 1);
  EXPECT_EQ(json_of(checked)["files"][0]["devices"][0]["coverage"], "partial");
}

}  // namespace
}  // namespace test
