// HIP 6.3 loads and launches the kernels of these tests, so gpubin has no part in them.
#pragma once

#include <hip/hip_runtime_api.h>

#include <array>
#include <span>

#include "support/process.h"

// The headers are those of HIP 5.2, which lacks this.
extern "C" hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t, unsigned, unsigned, unsigned,
                                                       unsigned, unsigned, unsigned, unsigned,
                                                       hipStream_t, void**);
extern "C" hipError_t hipDeviceSetLimit(hipLimit_t, size_t);

#define HIP(call) ::test::check_hip(call, #call)

namespace test {

inline void check_hip(hipError_t status, const std::string& call) {
  if (status != hipSuccess) throw std::runtime_error(call + " gave " + hipGetErrorName(status));
}

inline void start_hip(const std::string& gpus) {
  set_up_machine({{"KFD_DOUBLE_GPUS", gpus}});
  HIP(hipInit(0));
}

// Memory that both the host and the GPU can reach. It lasts as long as the process.
template <class T>
std::span<T> shared_array(const std::vector<T>& values) {
  T* memory = nullptr;
  HIP(hipHostMalloc(&memory, values.size() * sizeof(T)));
  std::ranges::copy(values, memory);
  return {memory, values.size()};
}

class HipModule {
 public:
  explicit HipModule(const std::string& path) {
    constexpr auto kStackSize = static_cast<hipLimit_t>(0);
    HIP(hipDeviceSetLimit(kStackSize, 4096));
    HIP(hipModuleLoad(&module_, path.c_str()));
  }

  template <class... Args>
  void run(const char* name, dim3 grid, dim3 block, Args... args) const {
    std::array<void*, sizeof...(Args)> pointers = {static_cast<void*>(&args)...};
    HIP(hipModuleLaunchKernel(kernel(name), grid.x, grid.y, grid.z, block.x, block.y, block.z, 0,
                              nullptr, pointers.data(), nullptr));
    HIP(hipDeviceSynchronize());
  }

  void run_cooperatively(const char* name, unsigned grid, unsigned block, void* argument) const {
    void* pointer = static_cast<void*>(&argument);
    HIP(hipModuleLaunchCooperativeKernel(kernel(name), grid, 1, 1, block, 1, 1, 0, nullptr,
                                         &pointer));
    HIP(hipDeviceSynchronize());
  }

 private:
  hipFunction_t kernel(const char* name) const {
    hipFunction_t found = nullptr;
    check_hip(hipModuleGetFunction(&found, module_, name), name);
    return found;
  }

  hipModule_t module_ = nullptr;
};

// `build` is as in "gfx1100_wave64".
inline HipModule load_cases(const std::string& build) {
  return HipModule(sample_path("simulator/cases-" + build + ".hsaco"));
}

}  // namespace test
