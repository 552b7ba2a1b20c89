// What a GPU sees of a launch. The kernel is not executed.
#pragma once

#include "doubles/amd/kfd/kfd_double.h"
#include "support/files.h"

namespace test {

struct Dispatch {
  hsa_kernel_dispatch_packet_t packet;
  std::string descriptor;
  std::string kernargs;
};

template <class... Args>
Dispatch dispatch_of(const gpubin::Kernel& kernel, const gpubin::LaunchConfig& config,
                     const Args&... args) {
  Dispatch seen{};
  kfd_double::set_dispatch_hook([&](const kfd_double::Dispatch& dispatch) {
    seen.packet = dispatch.packet;
    seen.descriptor.assign(dispatch.descriptor, 64);
    seen.kernargs.assign(dispatch.kernargs, peek<uint32_t>(seen.descriptor, 8));
    return kfd_double::Then::Skip;
  });
  kernel.launch(config, args...).wait();
  kfd_double::set_dispatch_hook(nullptr);
  return seen;
}

// The bytes of these values, with no padding.
template <class... Values>
std::string packed(Values... values) {
  return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
}

inline std::string zeros(size_t count) { return std::string(count, '\0'); }

}  // namespace test
