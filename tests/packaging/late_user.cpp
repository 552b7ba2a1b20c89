// A library that runs a kernel when it is asked, and again from a static destructor.
#include <cstdio>
#include <gpubin/gpubin.hpp>

namespace {

void run_kernel(const char* when) {
  const auto device = gpubin::Device::find("host");
  const gpubin::Buffer<int> out(device, 1);
  gpubin::Program(gpubin::File::open(SAMPLE), device).kernel("get_variant").launch({}, out);
  std::printf("%s %d, ", when, out.read().front());
}

// It is made before gpubin is first used, so it is destroyed after whatever gpubin made.
const struct Late {
  ~Late() { run_kernel("late"); }  // NOLINT(bugprone-exception-escape): that would fail the test
} late;

}  // namespace

extern "C" [[gnu::visibility("default")]] void use_gpubin() { run_kernel("early"); }
