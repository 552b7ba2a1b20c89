// Times the cuda backend beside the driver's own calls, on the first NVIDIA GPU. It prints figures
// for docs/performance.md.
// Usage: bench_cuda FATBIN, which must hold the conformance kernels.
#include <bit>
#include <cstdio>
#include <gpubin/gpubin.hpp>
#include <optional>

#include "conformance/cuda_driver.h"
#include "mapped_file.h"
#include "timing.h"

namespace {

using bench::microseconds;

constexpr const char* kKernel = "fold_into_state";

void check(CUresult result) {
  if (result != CUDA_SUCCESS) throw std::runtime_error("CUDA error " + std::to_string(result));
}

// Each runs until the kernel is in the context, since a lazy driver does nothing before.
double by_module(const std::string& path) {
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  const double time = microseconds([&] {
    check(DRIVER(cuModuleLoadDataEx)(&module, bench::map_file(path).data(), 0, nullptr, nullptr));
    check(DRIVER(cuModuleGetFunction)(&function, module, kKernel));
  });
  check(DRIVER(cuModuleUnload)(module));
  return time;
}

double by_library(const std::string& path) {
  CUlibrary library = nullptr;
  CUkernel kernel = nullptr;
  CUfunction function = nullptr;
  CUlibraryOption option = CU_LIBRARY_BINARY_IS_PRESERVED;
  void* yes = &option;
  const double time = microseconds([&] {
    check(DRIVER(cuLibraryLoadData)(&library, bench::map_file(path).data(), nullptr, nullptr, 0,
                                    &option, &yes, 1));
    check(DRIVER(cuLibraryGetKernel)(&kernel, library, kKernel));
    check(DRIVER(cuKernelGetFunction)(&function, kernel));
  });
  check(DRIVER(cuLibraryUnload)(library));
  return time;
}

void time_first_kernel(const std::string& path, gpubin::Device device) {
  std::vector<std::function<double()>> contenders = {
      [&] {
        std::optional<gpubin::Kernel> kept;
        return microseconds(
            [&] { kept = gpubin::Program(gpubin::File::open(path), device).kernel(kKernel); });
      },
      [&] { return by_module(path); }};
  // It came with CUDA 12.
  if (DRIVER(cuLibraryLoadData)) contenders.emplace_back([&] { return by_library(path); });
  const std::vector<double> times = bench::medians(21, contenders);
  const double peer = *std::min_element(times.begin() + 1, times.end());
  std::printf(
      "| First kernel from a large fatbin | %.0f us | %.0f us | %.2f of the faster peer's time | "
      "at most 1 |\n",
      times[0], peer, times[0] / peer);
}

void time_launch(const std::string& path, gpubin::Device device) {
  const gpubin::Kernel kernel = gpubin::Program(gpubin::File::open(path), device).kernel(kKernel);
  CUstream stream = nullptr;
  check(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING));
  const auto queue = gpubin::Queue::on_stream(device, stream);
  auto* const launch = DRIVER(cuLaunchKernel);
  auto* const wait = DRIVER(cuStreamSynchronize);
  auto* const function = std::bit_cast<CUfunction>(kernel.native());
  uint32_t value = 1;
  void* argument = &value;
  const std::vector<double> times = bench::medians(
      5001, {[&] { return microseconds([&] { queue.launch(kernel, {}, value).wait(); }); },
             [&] {
               return microseconds([&] {
                 check(launch(function, 1, 1, 1, 1, 1, 1, 0, stream, &argument, nullptr));
                 check(wait(stream));
               });
             }});
  std::printf("| Launch and wait | %.2f us | %.2f us | %.2f of its time | at most 1.05 |\n",
              times[0], times[1], times[0] / times[1]);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: bench_cuda FATBIN");
  const auto device = gpubin::Device::find("cuda");
  CUcontext context = nullptr;
  check(DRIVER(cuDevicePrimaryCtxRetain)(&context, static_cast<CUdevice>(device.info().native)));
  check(DRIVER(cuCtxPushCurrent)(context));
  std::printf("On %s:\n", device.info().name);
  time_first_kernel(argv[1], device);
  time_launch(argv[1], device);
} catch (const std::exception& error) {
  std::fprintf(stderr, "Not measured: %s\n", error.what());
  return 1;
}
