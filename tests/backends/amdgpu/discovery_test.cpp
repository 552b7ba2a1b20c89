// Which ROCr is used, and which of its GPUs.
#include <dlfcn.h>

#include "backends/amdgpu/machine.h"
#include "support/json.h"

namespace test {
namespace {

size_t copies_of_rocr() {
  return static_cast<size_t>(
      std::ranges::count_if(split(read_file("/proc/self/maps"), '\n'), [](const std::string& line) {
        return line.find("r-xp") != std::string::npos &&
               line.find("libhsa-runtime64") != std::string::npos;
      }));
}

// A wheel's copy has a name of its own, inside the file too.
std::string copy_of_rocr(const std::string& path) {
  std::string bytes = read_file(SYSTEM_ROCR);
  const std::string name("libhsa-runtime64.so.1\0", 22);
  bytes.replace(bytes.find(name), name.size() - 1, "libhsa-runtime64-a.so");
  return write_scratch(path, bytes);
}

TEST(AmdDiscovery, OnRocr5ACopyThatIsAlreadyLoadedIsTheOneUsed) {
  ASSERT_NE(dlopen(copy_of_rocr("libhsa-runtime64-a.so").c_str(), RTLD_NOW), nullptr) << dlerror();
  start_gpu("gfx906");
  EXPECT_EQ(copies_of_rocr(), 1U);
}

TEST(AmdDiscovery, OnRocr5AVariableCanNameTheFile) {
  const std::string path = copy_of_rocr("own.so");
  start_gpu("gfx906", {{"GPUBIN_ROCR", path}});
  EXPECT_THAT(read_file("/proc/self/maps"), HasSubstr(path));
  EXPECT_EQ(copies_of_rocr(), 0U);
  EXPECT_THAT(gpubin_cli({"devices"}, {{"GPUBIN_ROCR", "/no/such.so"}}).out,
              HasSubstr("ROCr is not installed (/no/such.so: cannot open"));
}

TEST(AmdDiscovery, OnRocr5TheCoreFolderOfRocmIsSearched) {
  // A file that the linker finds first and cannot use stands for a machine whose linker has none.
  write_scratch("libhsa-runtime64.so.1", std::string(100, 'x'));
  std::filesystem::create_directories(scratch_folder() / "core/lib");
  copy_of_rocr("core/lib/libhsa-runtime64.so.1");
  EXPECT_THAT(gpubin_cli({"devices"}, {{"KFD_DOUBLE_GPUS", "gfx906"},
                                       {"LD_LIBRARY_PATH", scratch_folder()},
                                       {"ROCM_PATH", scratch_folder()}})
                  .out,
              HasSubstr("0  amdgpu  gfx906"));
}

TEST(AmdDiscovery, AForkAfterTheApplicationStartedRocrIsNamed) {
  set_up_machine({{"KFD_DOUBLE_GPUS", "gfx906"}});
  ASSERT_EQ(
      reinterpret_cast<int (*)()>(dlsym(dlopen("libhsa-runtime64.so.1", RTLD_NOW), "hsa_init"))(),
      0);
  EXPECT_DEATH(
      {
        std::cerr << FAILURE(NO_DEVICE, gpubin::Device::find("amdgpu"));
        _exit(1);
      },
      "was forked");
}

TEST(AmdDiscovery, WithNoDriverWslIsToldApartFromAMachineWithNoGpu) {
  EXPECT_THAT(FAILURE(NO_DEVICE, start_gpu("", {{"KFD_DOUBLE_WSL", "1"}})),
              AllOf(HasSubstr("/dev/dxg"), Not(HasSubstr("no AMD GPU"))));
}

TEST(AmdDiscovery, HipsListCanNameAGpuByItsUuidAndSaysWhenItHidesAll) {
  const auto listed = [](const char* list) {
    return gpubin_cli({"devices"},
                      {{"KFD_DOUBLE_GPUS", "gfx906,gfx1030"}, {"HIP_VISIBLE_DEVICES", list}})
        .out;
  };
  EXPECT_THAT(listed("GPU-0000000000000002"),
              AllOf(HasSubstr("0  amdgpu  gfx1030"), Not(HasSubstr("gfx906"))));
  EXPECT_THAT(listed("-1"),
              HasSubstr("amdgpu has no device: HIP_VISIBLE_DEVICES=-1 hides every GPU"));
  EXPECT_THAT(listed(""), HasSubstr("hides every GPU"));
}

TEST(AmdDiscovery, OnRocr5TheGpusAreThoseThatHipSees) {
  const std::string hip = sample_path("hipcc/list_gpus");
  if (!std::filesystem::exists(hip)) GTEST_SKIP() << "it needs hipcc";
  std::vector<Environment> settings = {
      {},
      {{"CUDA_VISIBLE_DEVICES", "2"}},
      {{"CUDA_VISIBLE_DEVICES", "2"}, {"HIP_VISIBLE_DEVICES", "1"}},
      {{"ROCR_VISIBLE_DEVICES", "2,1"}, {"HIP_VISIBLE_DEVICES", "0"}}};
  for (const char* list : {"2,0", "1,1,0", "0,7,1", "1,", "0,,1", "0, 1", "01", "-1", "all"})
    settings.push_back({{"HIP_VISIBLE_DEVICES", list}});
  for (Environment& environment : settings) {
    environment.emplace("KFD_DOUBLE_GPUS", "gfx906,gfx908,gfx1030");
    Strings ours;
    const nlohmann::json listed = json_of(gpubin_cli({"devices", "--json"}, environment));
    for (const auto& device : listed["devices"]) {
      if (device.contains("pci_address")) ours.push_back(device["pci_address"]);
    }
    EXPECT_EQ(ours,
              split(execute({paths::kOnAmd, "gfx906,gfx908,gfx1030", hip}, environment).out, '\n'))
        << testing::PrintToString(environment);
  }
}

}  // namespace
}  // namespace test
