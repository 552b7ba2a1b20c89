// What the amdgpu backend asks of ROCr, and in which order.
#include <bit>
#include <map>

#include "amd/dispatch.h"
#include "amd/machine.h"
#include "faults/shim.h"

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

}  // namespace
}  // namespace test
