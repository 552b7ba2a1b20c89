// The cost from C++ of the launch that bench/launch.py makes from Python.
// Usage: bench_launch KERNELS DEVICE
#include <cstdio>
#include <gpubin/gpubin.hpp>

#include "timing.h"

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  constexpr int kLaunches = 1000;
  const auto device = gpubin::Device::find(argv[2]);
  const auto axpy = gpubin::Program(gpubin::File::open(argv[1]), device).kernel("axpy");
  const gpubin::Buffer<int32_t> x(device, {1});
  const gpubin::Buffer<int32_t> y(device, {1});
  const auto batch = [&] {
    for (int i = 0; i < kLaunches; ++i) axpy.launch({.grid = 1, .block = 1}, 1U, 0, x, y).wait();
  };
  std::printf("%.2f\n",
              bench::medians(51, {[&] { return bench::microseconds(batch); }})[0] / kLaunches);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
