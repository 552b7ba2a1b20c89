// Takes the place of a vendor's library, and passes each call that a backend makes on to the real
// one (SHIM_LIBRARY), but for the one that it is told to fail. It counts what is created and not
// destroyed. A test may also stand between the two, to watch or change calls.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <tuple>

#include "backends/faults/shim.h"

#ifdef SHIM_CUDA
#include "backends/cuda/driver.h"
#undef cuDeviceGetUuid
#undef cuEventElapsedTime
#define FUNCTIONS(X) CUDA_FUNCTIONS(X) X(cuDeviceGetUuid_v2) X(cuCtxGetId) X(cuEventElapsedTime)
constexpr uintptr_t kFailure = CUDA_ERROR_UNKNOWN;
#else
#include "backends/amdgpu/rocr.h"
#define FUNCTIONS ROCR_FUNCTIONS
constexpr uintptr_t kFailure = HSA_STATUS_ERROR;
#endif

// NOLINTBEGIN(misc-use-internal-linkage): the test finds these by name.
extern "C" {
int shim_calls_until_fault = -1;
const char* shim_call_to_fail_once = "";
const char* shim_failed_call = nullptr;
int shim_live_objects = 0;
test::Interceptor* shim_interceptor = nullptr;
}
// NOLINTEND(misc-use-internal-linkage)

namespace {

bool has_any(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

// Every parameter of these functions is an integer or a pointer, and none has more than eleven.
template <class... Words>
uintptr_t pass_on(const char* name, Words... words) {
  static void* const real = dlopen(std::getenv("SHIM_LIBRARY"), RTLD_NOW);
  std::array arguments = {words...};
  const auto call_directly = [&] {
    return std::apply(reinterpret_cast<uintptr_t (*)(Words...)>(dlsym(real, name)), arguments);
  };
  const auto call_real = [&] {
    return shim_interceptor ? (*shim_interceptor)({name, arguments, call_directly})
                            : call_directly();
  };
  const bool releases =
      has_any(name, {"Destroy", "Free", "Unload", "Pop", "_destroy", "pool_free"});
  const bool has_no_status = has_any(name, {"_index_", "_store_", "signal_load", "_wait_", "Error",
                                            "_string", "shut_down", "_inactivate"});
  const bool is_named = !shim_failed_call && std::string_view(name) == shim_call_to_fail_once;
  if (is_named || (!releases && !has_no_status && shim_calls_until_fault-- == 0)) {
    shim_failed_call = name;
    // A wait that fails has still waited, or the double would be left with a copy to do.
    if (has_any(name, {"Synchronize"})) call_real();
    return kFailure;
  }
  const uintptr_t result = call_real();
  if (releases) --shim_live_objects;
  if (has_any(name, {"Create", "Alloc", "Load", "Push", "_create", "_allocate"}) &&
      static_cast<int>(result) == 0)
    ++shim_live_objects;
  return result;
}

}  // namespace

using W = uintptr_t;
#define DEFINE(name)                                                         \
  extern "C" W shim_##name(W a, W b, W c, W d, W e, W f, W g, W h, W i, W j, \
                           W k) __asm__(DYNAMIC_STRING(name));               \
  W shim_##name(W a, W b, W c, W d, W e, W f, W g, W h, W i, W j, W k) {     \
    return pass_on(DYNAMIC_STRING(name), a, b, c, d, e, f, g, h, i, j, k);   \
  }
FUNCTIONS(DEFINE)
