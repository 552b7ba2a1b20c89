// The functions of libc and libdrm through which ROCr reaches the driver. Whatever is not about the
// driver goes on to the real function.
#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xf86drm.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "kfd/driver.h"

#define REAL(function) reinterpret_cast<decltype(&::function)>(dlsym(RTLD_NEXT, #function))

namespace kfd_double {
namespace {

constexpr std::string_view kTopology = "/sys/devices/virtual/kfd/kfd/topology/";

int open_device() {
  if (!gpus().empty()) return fcntl(device_file(), F_DUPFD_CLOEXEC, 0);
  errno = ENOENT;
  return -1;
}

bool is_device(int file) {
  struct stat given{};
  struct stat device{};
  return fstat(file, &given) == 0 && fstat(device_file(), &device) == 0 &&
         given.st_dev == device.st_dev && given.st_ino == device.st_ino;
}

template <class Args>
int call(int (*function)(Args&), void* args) {
  return function(*static_cast<Args*>(args));
}

// Requests are told apart by number alone, since newer versions of some have longer arguments.
int answer(unsigned long request, void* args) {
#define REQUEST(name) _IOC_NR(AMDKFD_IOC_##name)
  switch (_IOC_NR(request)) {
    case REQUEST(GET_VERSION): *static_cast<kfd_ioctl_get_version_args*>(args) = {1, 11}; return 0;
    case REQUEST(GET_PROCESS_APERTURES_NEW): return call(get_apertures, args);
    case REQUEST(GET_CLOCK_COUNTERS): return call(get_clock_counters, args);
    case REQUEST(SET_XNACK_MODE): return call(set_xnack_mode, args);
    case REQUEST(ALLOC_MEMORY_OF_GPU): return call(allocate_memory, args);
    case REQUEST(FREE_MEMORY_OF_GPU): return call(free_memory, args);
    case REQUEST(MAP_MEMORY_TO_GPU): return call(map_memory, args);
    case REQUEST(UNMAP_MEMORY_FROM_GPU): return call(unmap_memory, args);
    case REQUEST(CREATE_EVENT): return call(create_event, args);
    case REQUEST(DESTROY_EVENT): return call(destroy_event, args);
    case REQUEST(SET_EVENT): return call(set_event, args);
    case REQUEST(RESET_EVENT): return call(reset_event, args);
    case REQUEST(WAIT_EVENTS): return call(wait_for_events, args);
    case REQUEST(CREATE_QUEUE): return call(create_queue, args);
    case REQUEST(DESTROY_QUEUE): return call(destroy_queue, args);
    case REQUEST(ALLOC_QUEUE_GWS): return call(give_wave_sync, args);
    case REQUEST(AVAILABLE_MEMORY): {
      auto* memory = static_cast<kfd_ioctl_get_available_memory_args*>(args);
      memory->available = gpu_with_id(memory->gpu_id).board.memory_bytes;
      return 0;
    }
    case REQUEST(GET_TILE_CONFIG): {
      auto* config = static_cast<kfd_ioctl_get_tile_config_args*>(args);
      config->num_tile_configs = config->num_macro_tile_configs = 0;
      return 0;
    }
    // ROCr updates a queue to give it a priority, or to suspend one that has already stopped.
    case REQUEST(UPDATE_QUEUE):
    case REQUEST(ACQUIRE_VM):
    case REQUEST(SET_CU_MASK):
    case REQUEST(SET_MEMORY_POLICY):
    case REQUEST(SET_SCRATCH_BACKING_VA):
    case REQUEST(SET_TRAP_HANDLER): return 0;
    default: return EINVAL;
  }
}

// The folder of nodes, which ROCr lists only to count them.
struct NodeFolder {
  size_t next = 0;
  dirent entry{};

  DIR* handle() { return reinterpret_cast<DIR*>(this); }
};

thread_local NodeFolder node_folder;

}  // namespace
}  // namespace kfd_double

using namespace kfd_double;

// NOLINTBEGIN(modernize-avoid-variadic-functions): these are libc's signatures.
extern "C" {

int open(const char* path, int flags, ...) {
  static auto* const real = REAL(open);
  const std::string_view name = path;
  if (name == "/dev/kfd" || name.starts_with("/dev/dri/renderD")) return open_device();
  if (name == "/dev/dxg" && std::getenv("KFD_DOUBLE_WSL")) path = "/dev/null";
  va_list rest;
  va_start(rest, flags);
  const bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return real(path, flags, mode);
}

// NOLINTNEXTLINE(bugprone-exception-escape): to terminate is to fail the test
int ioctl(int file, unsigned long request, ...) noexcept {
  static auto* const real = REAL(ioctl);
  va_list rest;
  va_start(rest, request);
  void* args = va_arg(rest, void*);
  va_end(rest);
  if (_IOC_TYPE(request) != AMDKFD_IOCTL_BASE || !is_device(file)) return real(file, request, args);
  const int error = answer(request, args);
  if (error == 0) return 0;
  errno = error;
  return -1;
}
// NOLINTEND(modernize-avoid-variadic-functions)

FILE* fopen(const char* path, const char* mode) {
  static auto* const real = REAL(fopen);
  if (!std::string_view(path).starts_with(kTopology)) return real(path, mode);
  const std::optional<std::string> text = topology_file(path + kTopology.size());
  if (!text) {
    errno = ENOENT;
    return nullptr;
  }
  FILE* file = fmemopen(nullptr, text->size() + 1, "w+");
  std::fputs(text->c_str(), file);
  std::fseek(file, 0, SEEK_SET);
  return file;
}

DIR* opendir(const char* path) {
  static auto* const real = REAL(opendir);
  const std::string_view name = path;
  if (!name.starts_with(kTopology) || !name.ends_with("/nodes")) return real(path);
  node_folder = {};
  return node_folder.handle();
}

dirent* readdir(DIR* folder) {
  static auto* const real = REAL(readdir);
  if (folder != node_folder.handle()) return real(folder);
  if (node_folder.next > gpus().size()) return nullptr;
  dirent& entry = node_folder.entry;
  std::snprintf(entry.d_name, sizeof entry.d_name, "%zu", node_folder.next++);
  return &entry;
}

int closedir(DIR* folder) {
  static auto* const real = REAL(closedir);
  return folder == node_folder.handle() ? 0 : real(folder);
}

int drmOpenRender(int /*minor*/) { return open_device(); }

// A device's handle is its file descriptor.
int amdgpu_device_initialize(int file, uint32_t* /*major*/, uint32_t* /*minor*/,
                             amdgpu_device_handle* device) {
  *device = pointer_to<amdgpu_device>(static_cast<uint64_t>(file));
  return 0;
}

int amdgpu_device_deinitialize(amdgpu_device_handle /*device*/) { return 0; }
int amdgpu_device_get_fd(amdgpu_device_handle /*device*/) { return open_device(); }
const char* amdgpu_get_marketing_name(amdgpu_device_handle /*device*/) { return "Simulated GPU"; }

int amdgpu_query_gpu_info(amdgpu_device_handle /*device*/, amdgpu_gpu_info* info) {
  *info = {};
  info->gpu_counter_freq = kClockKilohertz;
  info->family_id = AMDGPU_FAMILY_AI;
  return 0;
}
}
