// How a test reaches the shim that stands in the place of a vendor's library.
#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace test {

struct Call {
  std::string_view name;
  std::span<uintptr_t> arguments;      // They may be changed.
  std::function<uintptr_t()> pass_on;  // Calls the real library.
};

// It gives the call's result. Any thread may call it.
using Interceptor = std::function<uintptr_t(const Call&)>;

// A shim takes the place of the real library only if the backend has not started yet.
inline void* load_shim(const std::string& name) {
  return dlopen((SHIM_FOLDER "/" + name).c_str(), RTLD_NOW);
}

}  // namespace test
