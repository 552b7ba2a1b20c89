// Fails each call to the vendor's library in turn, from its start to the end of a launch.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iostream>

#include "backends/faults/shim.h"
#include "support/process.h"

namespace test {
namespace {

enum Ending : uint8_t { Reported = 10, Absorbed, NoFaultLeft, Unclear, Leaked };

void use_everything(const std::string& backend) {
  const auto device = gpubin::Device::find(backend);
  const gpubin::Program program(
      gpubin::File::open(std::string(paths::kConformanceData) + "/kernels.offload"), device);
  const gpubin::Buffer<uint32_t> values(device, {1, 2});
  program.variable<uint32_t>("state").write({5});
  gpubin::Queue(device)
      .launch(program.kernel("reverse_in_shared"), {.shared_bytes = 60'000}, 2U, values)
      .wait();
  values.read();
}

Ending fail_call(int number, const std::string& backend, void* shim, int kept) {
  *static_cast<int*>(dlsym(shim, "shim_calls_until_fault")) = number;
  std::string message;
  try {
    use_everything(backend);
  } catch (const gpubin::Error& error) {
    message = error.what();
  }
  const char* failed = *static_cast<const char**>(dlsym(shim, "shim_failed_call"));
  std::cout << number << ": " << (failed ? failed : "") << ": " << message << '\n' << std::flush;
  *static_cast<int*>(dlsym(shim, "shim_calls_until_fault")) = -1;

  // If the device opened, it must still work, and then hold only what it keeps to use again. What
  // a launch in flight holds is freed by the next allocation after it has ended.
  const bool opened = gpubin::devices().size() > 1;
  if (opened) use_everything(backend);
  const auto* live = static_cast<const int*>(dlsym(shim, "shim_live_objects"));
  for (int tries = 0; *live != (opened ? kept : 0); ++tries) {
    if (tries == 1000) return Leaked;
    usleep(1000);
    gpubin::Buffer<int>(gpubin::Device::find(backend), 0).size();
  }
  if (message.empty()) return failed ? Absorbed : NoFaultLeft;
  const std::string call = failed ? failed : "no call";
  return message.find(call.substr(0, call.rfind("_v2")) + " gave") == std::string::npos ? Unclear
                                                                                        : Reported;
}

// A backend starts once, so each fault gets a process of its own.
std::map<int, int> count_endings(const std::string& backend, const std::string& shim, int kept) {
  std::map<int, int> endings;
  for (int number = 0; endings[NoFaultLeft] == 0 && number < 400; ++number) {
    const pid_t child = fork();
    if (child == 0) _exit(fail_call(number, backend, load_shim(shim), kept));
    int status = 0;
    waitpid(child, &status, 0);
    const int ending = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    EXPECT_THAT(ending, testing::AnyOf(Reported, Absorbed, NoFaultLeft)) << "at call " << number;
    ++endings[ending];
  }
  EXPECT_EQ(endings[NoFaultLeft], 1);
  return endings;
}

#ifdef HAVE_CUDA_SHIM
TEST(Faults, InTheCudaDriverAreNamedAndLeakNothing) {
  set_up_machine({{"CUDA_DOUBLE_GPUS", "90"},
                  {"SHIM_LIBRARY", std::string(paths::kDoubles) + "/drivers/libcuda.so.1"}});
  std::map<int, int> endings = count_endings("cuda", "libcuda.so.1", /*kept=*/1);
  EXPECT_GT(endings[Reported], 30);
}
#endif

#ifdef REAL_ROCR
const char*& rocr_call_to_fail_once() {
  void* shim = load_shim("libhsa-runtime64.so.1");
  return *static_cast<const char**>(dlsym(shim, "shim_call_to_fail_once"));
}

TEST(Faults, InRocrAreNamedAndLeakNothing) {
  set_up_machine({{"KFD_DOUBLE_GPUS", "gfx906"}, {"HSA_XNACK", "0"}, {"SHIM_LIBRARY", REAL_ROCR}});
  std::map<int, int> endings = count_endings("amdgpu", "libhsa-runtime64.so.1", /*kept=*/3);
  EXPECT_GT(endings[Reported], 30);
}

TEST(Faults, InCreatingAnAmdQueueAreNotMetWhileADroppedOneIsSpare) {
  set_up_machine({{"KFD_DOUBLE_GPUS", "gfx906"}, {"HSA_XNACK", "0"}, {"SHIM_LIBRARY", REAL_ROCR}});
  const char*& call_to_fail = rocr_call_to_fail_once();
  use_everything("amdgpu");
  call_to_fail = "hsa_queue_create";
  use_everything("amdgpu");
  const auto device = gpubin::Device::find("amdgpu");
  const gpubin::Queue spare(device);
  EXPECT_THAT(FAILURE(RUNTIME, gpubin::Queue{device}), HasSubstr("hsa_queue_create gave"));
}

TEST(Faults, InOpeningOneAmdGpuDoNotHideTheOther) {
  set_up_machine({{"KFD_DOUBLE_GPUS", "gfx906,gfx1030"}, {"SHIM_LIBRARY", REAL_ROCR}});
  rocr_call_to_fail_once() = "hsa_agent_iterate_isas";
  EXPECT_STREQ(gpubin::Device::find("amdgpu").info().target, "gfx1030");
  EXPECT_THAT(gpubin::backends().front().reason,
              HasSubstr("GPU 0 cannot be opened: hsa_agent_iterate_isas gave"));
}
#endif

}  // namespace
}  // namespace test
