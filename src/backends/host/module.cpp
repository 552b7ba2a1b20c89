#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <limits>
#include <system_error>

#include "backends/host/host.h"
#include "base/needed_libraries.h"

namespace gpubin::internal::plugin::host {
namespace {

Failure system_failure(std::string_view call) {
  return fail(GPUBIN_ERROR_RUNTIME, "{}: {}", call, std::generic_category().message(errno));
}

// The dynamic linker takes only files, so the image becomes one in memory.
class HostModule final : public Module {
 public:
  explicit HostModule(const gpubin_backend_image& image)
      : image_(static_cast<const char*>(image.data), image.size) {}

  ~HostModule() override {
    if (library_) {
      dlclose(library_);
      // The linker knows a library by its path. One that stays loaded, as C++ can make it, must
      // keep its descriptor, or a later image would get the same path and be taken for it.
      if (void* resident = dlopen(path().c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
        dlclose(resident);
        return;
      }
    }
    if (file_ >= 0) close(file_);
  }

  Result<> open() {
    file_ = memfd_create("gpubin-image", MFD_CLOEXEC);
    if (file_ < 0) return system_failure("memfd_create");
    for (std::span rest = image_; !rest.empty();) {
      const ssize_t written = ::write(file_, rest.data(), rest.size());
      if (written < 0) return system_failure("write");
      rest = rest.subspan(static_cast<size_t>(written));
    }
    library_ = dlopen(path().c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!library_) return fail(GPUBIN_ERROR_INCOMPATIBLE, "{}", dlerror());
    native = address_of(library_);
    return keep_dependencies();
  }

  Result<> find_kernel(const gpubin_backend_kernel_layout& layout,
                       gpubin_backend_kernel_info& info) override {
    info.native = TRY(find_variable(layout.symbol));
    info.kernel = static_cast<gpubin_backend_kernel*>(pointer_to(info.native));
    // A launch's shape is ignored, so that one launch suits every device.
    info.max_block_threads = std::numeric_limits<uint64_t>::max();
    info.max_shared_bytes = std::numeric_limits<uint64_t>::max();
    return {};
  }

  Result<uint64_t> find_variable(const char* symbol) override {
    if (const void* address = dlsym(library_, symbol)) return address_of(address);
    return fail(GPUBIN_ERROR_NOT_FOUND, "the dynamic linker does not find it");
  }

 private:
  std::string path() const { return fmt::format("/proc/self/fd/{}", file_); }

  // An OpenMP runtime that the image brought in keeps threads, so it must outlive the image.
  Result<> keep_dependencies() const {
    const link_map* map = nullptr;
    if (dlinfo(library_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) {
      return fail(GPUBIN_ERROR_RUNTIME, "{}", dlerror());
    }
    for_each_needed_library(*map, [](const char* name) {
      if (void* needed = dlopen(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)) dlclose(needed);
    });
    return {};
  }

  std::span<const char> image_;
  int file_ = -1;
  void* library_ = nullptr;
};

}  // namespace

Result<std::unique_ptr<Module>> load_module(const gpubin_backend_image& image) {
  return make<HostModule>(image);
}

}  // namespace gpubin::internal::plugin::host
