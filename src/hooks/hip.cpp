// The hooks for HIP.
//
// A constructor in each translation unit registers its bundle, and then each of its kernels and
// variables. HIP only takes note of these until the first call to its API, when it starts ROCr and
// then reads the bundles. So the hooks pass each registration on, and keep a record. When HIP calls
// hsa_init(), the GPUs are known and no bundle has been read. The hooks then ask the service, and
// register again each bundle that it replaces. If that moment never comes, nothing has changed.
#include <algorithm>
#include <cstdlib>
#include <functional>
#include <list>
#include <mutex>
#include <vector>

#include "base/wrapper_magics.h"
#include "hooks/address_list.h"
#include "hooks/client.h"
#include "hooks/linker.h"

// Compilers call these, and no header of HIP's declares them. A handle is one from the first.
// NOLINTBEGIN(bugprone-reserved-identifier)
#pragma GCC visibility push(default)
extern "C" {
void* __hipRegisterFatBinary(const void* wrapper) noexcept;
void __hipUnregisterFatBinary(void* handle) noexcept;
void __hipRegisterFunction(void* handle, const void* key, const char* name, const char* same_name,
                           int thread_limit, void* thread, void* block, void* block_size,
                           void* grid_size, void* warp_size) noexcept;
void __hipRegisterVar(void* handle, void* variable, const char* name, const char* same_name,
                      int is_extern, size_t size, int is_constant, int is_global) noexcept;
void __hipRegisterManagedVar(void* handle, void* pointer, void* value, const char* name,
                             size_t size, unsigned alignment) noexcept;
void __hipRegisterSurface(void* handle, void* variable, const char* name, const char* same_name,
                          int type, int is_extern) noexcept;
void __hipRegisterTexture(void* handle, void* variable, const char* name, const char* same_name,
                          int type, int is_normalized, int is_extern) noexcept;
int hsa_init() noexcept;
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)

namespace gpubin::hooks {
namespace {

constexpr int kHsaSuccess = 0;
constexpr int kHsaError = 0x1000;

struct Wrapper {
  uint32_t magic = internal::kHipWrapperMagic;
  uint32_t version = 1;
  const void* bundle = nullptr;
  const void* unused = nullptr;
};

// The runtime that one library was linked with.
struct Hip {
  explicit Hip(const void* caller) {
    bind_next(register_bundle, "__hipRegisterFatBinary", caller);
    bind_next(unregister_bundle, "__hipUnregisterFatBinary", caller);
    bind_next(register_kernel, "__hipRegisterFunction", caller);
    bind_next(register_variable, "__hipRegisterVar", caller);
    bind_next(register_managed, "__hipRegisterManagedVar", caller);
    bind_next(register_surface, "__hipRegisterSurface", caller);
    bind_next(register_texture, "__hipRegisterTexture", caller);
    bind_next(hsa_system_get_info, "hsa_system_get_info", caller);
  }

  bool is_rocr_running() const {
    constexpr int kMajorVersion = 0;
    uint16_t version = 0;
    return hsa_system_get_info && hsa_system_get_info(kMajorVersion, &version) == kHsaSuccess;
  }

  decltype(&__hipRegisterFatBinary) register_bundle = nullptr;
  decltype(&__hipUnregisterFatBinary) unregister_bundle = nullptr;
  decltype(&__hipRegisterFunction) register_kernel = nullptr;
  decltype(&__hipRegisterVar) register_variable = nullptr;
  decltype(&__hipRegisterManagedVar) register_managed = nullptr;
  decltype(&__hipRegisterSurface) register_surface = nullptr;
  decltype(&__hipRegisterTexture) register_texture = nullptr;
  int (*hsa_system_get_info)(int, void*) = nullptr;
};

struct Library;

// One registered bundle. Its address is the handle that the program holds, since HIP's own handle
// changes when the bundle is replaced.
struct Module {
  Library* library;
  uint64_t offset;
  void* handle = nullptr;
  const Replacement* replacement = nullptr;
  Wrapper wrapper{};  // It points to the replacement.
  AddressList kernel_keys{};
  AddressList kernel_names{};
  std::vector<std::function<void(const Module&)>> variables{};

  const Hip& hip() const;
  const char* name_for(const char* name) const {
    return replacement ? replacement->name_for(name) : name;
  }
};

struct Library {
  enum class Stage : uint8_t { Waiting, BeingServed, Served };

  const void* id;       // As in Location.
  const void* address;  // Of something in it.
  Hip hip;
  Stage stage = Stage::Waiting;
  std::vector<const Replacement*> replacements{};
  std::list<Module> modules{};
};

const Hip& Module::hip() const { return library->hip; }

void register_kernel(const Module& module, const void* key, const char* host_name) {
  // Compilers pass these constants, and HIP ignores them.
  const char* name = module.name_for(host_name);
  module.hip().register_kernel(module.handle, key, name, name, -1, nullptr, nullptr, nullptr,
                               nullptr, nullptr);
}

// Gives HIP the module's replacement, if it has one, with all that was registered for the module.
bool replace(Module& module) {
  const std::vector<const Replacement*>& replacements = module.library->replacements;
  const auto found = std::ranges::find(replacements, module.offset, &Replacement::offset);
  if (found == replacements.end()) return false;

  if (module.handle) module.hip().unregister_bundle(module.handle);
  module.replacement = *found;
  module.wrapper.bundle = module.replacement->images.front().data();
  module.handle = module.hip().register_bundle(&module.wrapper);
  const std::vector<const void*> keys = module.kernel_keys.items();
  const std::vector<const void*> names = module.kernel_names.items();
  for (size_t index = 0; index < keys.size(); ++index)
    register_kernel(module, keys[index], static_cast<const char*>(names[index]));
  for (const auto& register_variable : module.variables) register_variable(module);
  return true;
}

// With this setting, HIP starts as soon as a kernel is registered.
bool starts_at_registration() {
  const char* deferred = std::getenv("HIP_ENABLE_DEFERRED_LOADING");
  return deferred && std::strtol(deferred, nullptr, 10) == 0;
}

// A thread that opens a library holds the dynamic linker's lock when it comes here. So the mutex is
// never held during a call that takes that lock, nor during one that may start HIP.
class Registry {
 public:
  static Registry& instance() {
    // Exit handlers unregister bundles, so it is never destroyed.
    static auto* const registry = new Registry;
    return *registry;
  }

  Module* add(const Wrapper* wrapper) {
    const void* id = locate(wrapper).library;
    std::unique_lock lock(mutex_);
    auto library = std::ranges::find(libraries_, id, &Library::id);
    if (library == libraries_.end()) {
      lock.unlock();
      const Hip hip(wrapper);
      if (!hip.register_bundle) return nullptr;
      lock.lock();
      library = libraries_.insert(libraries_.end(), {id, wrapper, hip});
      // A wrapper that was made at run time is in no library, and kpack's points to no bundle.
      if (!id || wrapper->magic != internal::kHipWrapperMagic)
        library->stage = Library::Stage::Served;
      // A thread that is starting ROCr will serve this library before HIP reads it.
      if (has_started_ || starts_at_registration() || (starters_ == 0 && hip.is_rocr_running()))
        serve_waiting(lock);
    }
    Module& module =
        library->modules.emplace_back(Module{&*library, locate(wrapper->bundle).file_offset});
    if (library->stage == Library::Stage::Served) lock.unlock();
    if (!replace(module)) module.handle = module.hip().register_bundle(wrapper);
    return &module;
  }

  void remove(const Module& module) {
    std::unique_lock lock(mutex_);
    Library* library = module.library;
    const auto unregister_bundle = module.hip().unregister_bundle;
    void* handle = module.handle;
    // Exit handlers run in reverse order, so the module is usually the last.
    auto position = std::prev(library->modules.end());
    while (&*position != &module) --position;
    library->modules.erase(position);
    if (library->modules.empty())
      libraries_.remove_if([&](const Library& other) { return &other == library; });
    lock.unlock();
    unregister_bundle(handle);
  }

  void add_kernel(Module& module, const void* key, const char* name) {
    const std::unique_lock lock = lock_unless_served(module);
    if (lock) {
      module.kernel_keys.push_back(key);
      module.kernel_names.push_back(name);
    }
    register_kernel(module, key, name);
  }

  void add_variable(Module& module, const std::function<void(const Module&)>& register_variable) {
    const std::unique_lock lock = lock_unless_served(module);
    if (lock) module.variables.push_back(register_variable);
    register_variable(module);
  }

  void serve_now() {
    std::unique_lock lock(mutex_);
    serve_waiting(lock);
  }

  int start_rocr(int (*start)()) {
    std::unique_lock lock(mutex_);
    ++starters_;
    lock.unlock();
    const int status = start();
    lock.lock();
    if (status == kHsaSuccess) {
      serve_waiting(lock);
      has_started_ = true;
    }
    --starters_;
    return status;
  }

 private:
  std::unique_lock<std::mutex> lock_unless_served(const Module& module) {
    std::unique_lock lock(mutex_);
    if (module.library->stage == Library::Stage::Served) lock.unlock();
    return lock;
  }

  // Other threads may add and remove libraries while the service works.
  void serve_waiting(std::unique_lock<std::mutex>& lock) {
    for (std::vector<const void*> batch; !(batch = take_waiting()).empty();) {
      lock.unlock();
      const std::span<const Replacement> replacements = serve(Runtime::Hip, batch);
      lock.lock();
      for (Library& library : libraries_) {
        if (library.stage != Library::Stage::BeingServed ||
            std::ranges::count(batch, library.address) == 0)
          continue;
        for (const Replacement& replacement : replacements) {
          if (batch[replacement.library] == library.address)
            library.replacements.push_back(&replacement);
        }
        for (Module& module : library.modules) replace(module);
        library.stage = Library::Stage::Served;
      }
    }
  }

  std::vector<const void*> take_waiting() {
    std::vector<const void*> addresses;
    for (Library& library : libraries_) {
      if (library.stage != Library::Stage::Waiting) continue;
      library.stage = Library::Stage::BeingServed;
      addresses.push_back(library.address);
    }
    return addresses;
  }

  std::mutex mutex_;
  std::list<Library> libraries_;
  size_t starters_ = 0;  // How many threads are in hsa_init().
  bool has_started_ = false;
};

// Registers a variable, a surface or a texture. `rest` is what follows the names.
template <class Function, class... Rest>
void add_variable(void* handle, Function Hip::* function, void* variable, const char* name,
                  Rest... rest) {
  if (!handle) return;
  Registry::instance().add_variable(*static_cast<Module*>(handle), [=](const Module& module) {
    const char* device_name = module.name_for(name);
    (module.hip().*function)(module.handle, variable, device_name, device_name, rest...);
  });
}

}  // namespace
}  // namespace gpubin::hooks

using namespace gpubin::hooks;

// These have no way to report that memory has run out, and nor have HIP's own.
// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-exception-escape)

void* __hipRegisterFatBinary(const void* wrapper) noexcept {
  return Registry::instance().add(static_cast<const Wrapper*>(wrapper));
}

void __hipUnregisterFatBinary(void* handle) noexcept {
  if (handle) Registry::instance().remove(*static_cast<Module*>(handle));
}

void __hipRegisterFunction(void* handle, const void* key, const char* name,
                           const char* /*same_name*/, int /*thread_limit*/, void* /*thread*/,
                           void* /*block*/, void* /*block_size*/, void* /*grid_size*/,
                           void* /*warp_size*/) noexcept {
  if (handle) Registry::instance().add_kernel(*static_cast<Module*>(handle), key, name);
}

void __hipRegisterVar(void* handle, void* variable, const char* name, const char* /*same_name*/,
                      int is_extern, size_t size, int is_constant, int is_global) noexcept {
  add_variable(handle, &Hip::register_variable, variable, name, is_extern, size, is_constant,
               is_global);
}

void __hipRegisterSurface(void* handle, void* variable, const char* name, const char* /*same_name*/,
                          int type, int is_extern) noexcept {
  add_variable(handle, &Hip::register_surface, variable, name, type, is_extern);
}

void __hipRegisterTexture(void* handle, void* variable, const char* name, const char* /*same_name*/,
                          int type, int is_normalized, int is_extern) noexcept {
  add_variable(handle, &Hip::register_texture, variable, name, type, is_normalized, is_extern);
}

void __hipRegisterManagedVar(void* handle, void* pointer, void* value, const char* name,
                             size_t size, unsigned alignment) noexcept {
  if (!handle) return;
  // HIP starts during this call, which must therefore get the handle that will last.
  Registry::instance().serve_now();
  const Module& module = *static_cast<Module*>(handle);
  module.hip().register_managed(module.handle, pointer, value, module.name_for(name), size,
                                alignment);
}

int hsa_init() noexcept {
  int (*start)() = nullptr;
  bind_next(start, "hsa_init", __builtin_return_address(0));
  // After a tail call, the return address is not in the library that needs ROCr.
  if (!start) start = reinterpret_cast<int (*)()>(find_from("libhsa-runtime64.so.1", "hsa_init"));
  return start ? Registry::instance().start_rocr(start) : kHsaError;
}

// NOLINTEND(bugprone-reserved-identifier,bugprone-exception-escape)
