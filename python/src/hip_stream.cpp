#include "hip_stream.h"

#include <dlfcn.h>
#include <link.h>

#include "waiting.h"

namespace gpubin::python {
namespace {

struct Hip {
  int (*get_device)(int* device);
  int (*set_device)(int device);
  int (*synchronize)(Stream stream);
};

// A wheel may hold its own copy of HIP, under a name with a hash in it.
std::optional<Hip> loaded_hip() {
  const char* path = nullptr;
  const auto look = [](dl_phdr_info* library, size_t /*size*/, void* found) {
    if (std::string_view(library->dlpi_name).find("/libamdhip64") == std::string_view::npos)
      return 0;
    *static_cast<const char**>(found) = library->dlpi_name;
    return 1;
  };
  void* library = dl_iterate_phdr(look, static_cast<void*>(&path))
                      ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD)
                      : nullptr;
  if (!library) return std::nullopt;
  return Hip{reinterpret_cast<int (*)(int*)>(dlsym(library, "hipGetDevice")),
             reinterpret_cast<int (*)(int)>(dlsym(library, "hipSetDevice")),
             reinterpret_cast<int (*)(Stream)>(dlsym(library, "hipStreamSynchronize"))};
}

}  // namespace

void finish_hip_stream(int device, Stream stream) {
  static std::optional<Hip> found;
  if (!found) found = loaded_hip();
  if (!found) return;
  // Each device has its own default stream, and HIP takes that of the thread's current device.
  const int error = without_gil([&, hip = *found] {
    int before = device;
    hip.get_device(&before);
    if (before != device) hip.set_device(device);
    const int result = hip.synchronize(stream);
    if (before != device) hip.set_device(before);
    return result;
  });
  if (error != 0) {
    throw Error(GPUBIN_ERROR_RUNTIME,
                fmt::format("HIP gave error {} while waiting for the work on an array", error));
  }
}

}  // namespace gpubin::python
