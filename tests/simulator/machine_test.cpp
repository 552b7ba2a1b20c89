// What surrounds a simulated GPU's compute units: its memory, its DMA engine and its topology.
#include <fcntl.h>
#include <linux/kfd_ioctl.h>
#include <sys/ioctl.h>

#include <numeric>

#include "doubles/amd/kfd/kfd_double.h"
#include "simulator/hip.h"

namespace test {
namespace {

// Memory that the GPU can read and write, but not execute. ROCr 6.3 never asks for such memory.
uint64_t allocate_data_page() {
  const int driver = open("/dev/kfd", O_RDWR);
  uint32_t gpu = 1000;
  kfd_ioctl_alloc_memory_of_gpu_args allocation{};
  allocation.va_addr = 0x12340000;
  allocation.size = 4096;
  allocation.gpu_id = gpu;
  allocation.flags =
      KFD_IOC_ALLOC_MEM_FLAGS_VRAM | static_cast<uint32_t>(KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE);
  EXPECT_EQ(ioctl(driver, AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, &allocation), 0);
  kfd_ioctl_map_memory_to_gpu_args mapping{allocation.handle, reinterpret_cast<uint64_t>(&gpu), 1,
                                           0};
  EXPECT_EQ(ioctl(driver, AMDKFD_IOC_MAP_MEMORY_TO_GPU, &mapping), 0);
  return allocation.va_addr;
}

class SimulatedMachine : public testing::TestWithParam<std::string> {
 protected:
  static constexpr size_t kWords = 3 << 19;  // More than one DMA packet can copy.
  static constexpr size_t kBytes = kWords * sizeof(uint32_t);

  void SetUp() override {
    start_hip(GetParam());
    HIP(hipMalloc(&on_gpu, kBytes));
    on_host = shared_array(std::vector<uint32_t>(kWords));
  }

  uint32_t* on_gpu = nullptr;
  std::span<uint32_t> on_host;
};

TEST_P(SimulatedMachine, NewGpuMemoryHoldsJunk) {
  HIP(hipMemcpy(on_host.data(), on_gpu, kBytes, hipMemcpyDeviceToHost));
  EXPECT_EQ(std::ranges::count(on_host, 0U), 0);
}

TEST_P(SimulatedMachine, TheDmaEngineCopiesBothWays) {
  std::iota(on_host.begin(), on_host.end(), 7U);
  const std::vector<uint32_t> expected(on_host.begin(), on_host.end());
  const uint64_t before = kfd_double::bytes_copied_by_dma();
  HIP(hipMemcpy(on_gpu, on_host.data(), kBytes, hipMemcpyHostToDevice));
  std::ranges::fill(on_host, 0);
  HIP(hipMemcpy(on_host.data(), on_gpu, kBytes, hipMemcpyDeviceToHost));
  EXPECT_TRUE(std::ranges::equal(on_host, expected));
  EXPECT_GE(kfd_double::bytes_copied_by_dma() - before, 2 * kBytes);
}

TEST_P(SimulatedMachine, TheDmaEngineCopiesPartsOfRows) {
  constexpr size_t kRows = 300;
  constexpr size_t kWidth = 700;
  std::iota(on_host.begin(), on_host.end(), 0U);
  HIP(hipMemset(on_gpu, 0, kBytes));
  HIP(hipDeviceSynchronize());
  const uint64_t before = kfd_double::bytes_copied_by_dma();
  HIP(hipMemcpy2D(on_gpu + 3, size_t{4} * 800, &on_host[5], size_t{4} * 1000, 4 * kWidth, kRows,
                  hipMemcpyHostToDevice));
  EXPECT_GE(kfd_double::bytes_copied_by_dma() - before, 4 * kWidth * kRows);
  std::vector<uint32_t> expected(kWords);
  for (size_t row = 0; row < kRows; ++row)
    std::copy_n(&on_host[5 + (1000 * row)], kWidth, &expected[3 + (800 * row)]);
  HIP(hipMemcpy(on_host.data(), on_gpu, kBytes, hipMemcpyDeviceToHost));
  EXPECT_TRUE(std::ranges::equal(on_host, expected));
}

INSTANTIATE_TEST_SUITE_P(Simulator, SimulatedMachine,
                         testing::Values("gfx906", "gfx942", "gfx1100", "gfx1201"),
                         [](const auto& test) { return test.param; });

TEST(Simulator, AGfx942IsAnMi300WhoseMemoryTheHostCanReach) {
  start_hip("gfx942");
  int units = 0;
  HIP(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
  EXPECT_EQ(units, 304);
  uint32_t* on_gpu = nullptr;
  HIP(hipMalloc(&on_gpu, 4));
  HIP(hipMemset(on_gpu, 1, 4));
  HIP(hipDeviceSynchronize());
  EXPECT_EQ(*on_gpu, 0x01010101U);
}

// Runs `body` in a new process, which it must abort.
template <class Body>
void expect_abort(const std::string& gpu, Body body, const std::string& message) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT((start_hip(gpu), body()), testing::KilledBySignal(SIGABRT), HasSubstr(message));
}

TEST(Simulator, AKernelCannotJumpIntoData) {
  const auto jump = [] {
    const std::span<uint64_t> address = shared_array<uint64_t>({allocate_data_page()});
    load_cases("gfx1100_clang22").run("call_address", 1, 1, address.data(), nullptr);
  };
  expect_abort("gfx1100", jump,
               "on address 0x12340000. Reason: Execute access to a page marked NX");
}

TEST(Simulator, AGpuThatCannotExecuteSaysSo) {
  const auto speak = [] {
    HipModule(paths::kConformanceData + std::string("/services.amdgpu")).run("speak", 1, 1, 1.0);
  };
  expect_abort("gfx1030", speak, "not simulated: a kernel on a gfx1030");
}

}  // namespace
}  // namespace test
