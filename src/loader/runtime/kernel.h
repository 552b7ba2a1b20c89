// A kernel of a loaded module, and the checks that a launch of it must pass.
#pragma once

#include <gpubin/backend.h>

#include <span>

#include "loader/targets/image.h"

namespace gpubin::internal {

class Buffer;
class Module;

// What an OpenMP region's environment says of its launches.
struct Region {
  bool is_generic = false;   // One thread, in a warp of its own, directs the others.
  uint32_t max_threads = 0;  // For these three, 0 is no limit.
  uint32_t min_teams = 0;
  uint32_t max_teams = 0;
  bool needs_thread_for_each_iteration = false;
  uint64_t reduction_bytes = 0;  // The space in which its teams combine their results.
};

struct Kernel {
  Module& module;
  KernelInfo info;
  gpubin_backend_kernel_info resolved{};
  std::optional<Region> region{};  // Only if we serve it.

  uint64_t max_block_threads() const {
    return std::min(resolved.max_block_threads,
                    info.max_block_threads != 0 ? info.max_block_threads : UINT64_MAX);
  }
};

// Bytes of the caller's, or a word of ours, such as a buffer's address.
struct Argument {
  const Buffer* buffer = nullptr;
  std::optional<uint64_t> word{};
  const void* value = nullptr;
  size_t size = 0;

  const void* bytes() const { return word ? &*word : value; }
};

// An error that says what is wrong with a launch of the kernel.
template <class... Args>
Failure refuse(const Kernel& kernel, fmt::format_string<Args...> format, Args&&... args) {
  return fail(GPUBIN_ERROR_INVALID_ARGUMENT, "kernel {:?} {}", kernel.info.name,
              fmt::format(format, std::forward<Args>(args)...));
}

// Gives the launch with its dimensions settled, and no values yet.
Result<gpubin_backend_launch> check_launch(const Kernel& kernel, const gpubin_launch_config& config,
                                           std::span<const Argument> arguments);

}  // namespace gpubin::internal
