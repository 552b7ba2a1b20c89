// LLVM's libc reaches the host through a client that lies in the image, and a server that gpubin
// does not have. OpenMP's runtime defines that client whether or not anything uses it, so a kernel
// is judged by whether its code leads there. Each vendor finds the links in its own kind of code.
#pragma once

#include <string_view>
#include <vector>

namespace gpubin::internal {

inline constexpr std::string_view kRpcService = "the RPC server of LLVM's libc";

inline bool is_rpc_client(std::string_view symbol) {
  return symbol == "__llvm_rpc_client" || symbol == "__llvm_libc_rpc_client";
}

// One numbered part of an image, such as a function, names another.
struct Link {
  size_t from;
  size_t to;
};

// For each of `count` parts, whether it is `goal` or links lead from it to `goal`.
std::vector<bool> parts_that_lead_to(size_t goal, size_t count, std::vector<Link> links);

}  // namespace gpubin::internal
