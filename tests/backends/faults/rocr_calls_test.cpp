// What the amdgpu backend asks of ROCr, and in which order.
#include <atomic>
#include <bit>
#include <map>
#include <mutex>
#include <thread>

#include "backends/amdgpu/dispatch.h"
#include "backends/amdgpu/machine.h"
#include "backends/faults/shim.h"

namespace test {
namespace {

using gpubin::Buffer;
using gpubin::Program;

// The interceptor is never destroyed, since the backend calls ROCr until the process ends.
gpubin::Device start_gpu_behind(Interceptor interceptor) {
  set_up_machine({{"SHIM_LIBRARY", REAL_ROCR}});
  *static_cast<Interceptor**>(dlsym(load_shim("libhsa-runtime64.so.1"), "shim_interceptor")) =
      new Interceptor(std::move(interceptor));
  return start_gpu("gfx906");
}

Program conformance_kernels(gpubin::Device device) {
  return {gpubin::File::open(conformance_file("kernels.offload")), device};
}

TEST(RocrCalls, ArgumentsAreInExecutableMemoryWhereRocrTakesThatFlag) {
  constexpr uintptr_t kExecutableFlag = 4;  // As in hsa_ext_amd.h of ROCm 6.4.
  static std::map<const void*, bool> is_executable;
  const gpubin::Device device = start_gpu_behind([](const Call& call) {
    if (call.name != "hsa_amd_memory_pool_allocate") return call.pass_on();
    const bool asked = (std::exchange(call.arguments[2], 0) & kExecutableFlag) != 0;
    const uintptr_t status = call.pass_on();
    is_executable[*std::bit_cast<void**>(call.arguments[3])] = asked;
    return status;
  });
  const gpubin::Kernel store_one = conformance_kernels(device).kernel("store_one");
  const Buffer<uint32_t> out(device, 1);
  EXPECT_TRUE(is_executable.at(dispatch_of(store_one, {}, out).packet.kernarg_address));
  EXPECT_TRUE(
      is_executable.at(dispatch_of(store_one, {.cooperative = true}, out).packet.kernarg_address));
  EXPECT_FALSE(is_executable.at(std::bit_cast<void*>(out.address())));
}

TEST(RocrCalls, AfterAFailedCopyTheRingStopsBeforeAnythingThatItsPacketsNameIsFreed) {
  static std::atomic<bool> is_watching = false;
  static std::mutex mutex;
  static Strings calls;
  const gpubin::Device device = start_gpu_behind([](const Call& call) -> uintptr_t {
    if (!is_watching) return call.pass_on();
    if (call.name == "hsa_amd_memory_async_copy") return HSA_STATUS_ERROR;
    if (call.name.ends_with("_inactivate") || call.name.ends_with("_destroy") ||
        call.name.ends_with("_free")) {
      const std::scoped_lock lock(mutex);
      calls.emplace_back(call.name);
    }
    return call.pass_on();
  });
  const Buffer<uint32_t> out(device, {0});
  const gpubin::Kernel store_one = conformance_kernels(device).kernel("store_one");
  {
    const gpubin::Queue queue(device);
    is_watching = true;
    const uint32_t value = 7;
    EXPECT_THAT(FAILURE(RUNTIME, queue.write(out, &value, 1).wait()),
                HasSubstr("hsa_amd_memory_async_copy gave"));
  }
  is_watching = false;
  ASSERT_THAT(calls, testing::Contains("hsa_signal_destroy"));
  EXPECT_EQ(calls.front(), "hsa_queue_inactivate");
  EXPECT_THAT(calls, testing::Contains("hsa_queue_destroy"));
  store_one.launch({}, out);
  EXPECT_THAT(out.read(), ElementsAre(1));
}

TEST(RocrCalls, AFailedQueueIsReplacedThoughRocrHangsWhileDestroyingIt) {
  static std::atomic<bool> is_hanging = false;
  const gpubin::Device device = start_gpu_behind([](const Call& call) {
    if (call.name == "hsa_queue_destroy") {
      is_hanging = true;
      std::this_thread::sleep_for(std::chrono::hours(1));
    }
    return call.pass_on();
  });
  const Program program = conformance_kernels(device);
  const Buffer<uint32_t> out(device, {0});
  FAILURE(RUNTIME, program.kernel("trap").launch({}).wait());
  program.kernel("store_one").launch({}, out);
  EXPECT_THAT(out.read(), ElementsAre(1));
  EXPECT_TRUE(is_hanging);
}

TEST(RocrCalls, ACopyThatFailsHalfWayLeavesNoPieceInFlight) {
  static hsa_signal_t first_piece{};
  static std::atomic<bool> is_watching = false;
  static std::atomic<bool> has_ended = false;
  const gpubin::Device device = start_gpu_behind([](const Call& call) -> uintptr_t {
    if (is_watching && call.name == "hsa_amd_memory_async_copy") {
      if (first_piece.handle != 0) return HSA_STATUS_ERROR;
      first_piece.handle = call.arguments[7];
    }
    const uintptr_t result = call.pass_on();
    if (call.name == "hsa_signal_wait_scacquire" && call.arguments[0] == first_piece.handle)
      has_ended = result == 0;
    return result;
  });
  const std::vector<char> bytes(size_t{2} << 20);
  const Buffer<char> buffer(device, bytes.size());
  is_watching = true;
  FAILURE(RUNTIME, buffer.write(bytes));
  EXPECT_TRUE(has_ended);
}

}  // namespace
}  // namespace test
