/* Plugins that go wrong, each in one way. The build defines one FAKE_ macro at a time. */
#include <gpubin/backend.h>

#ifdef FAKE_outdated

/* Version 1 exported this. The loader must refuse it without a call, so it never gives a table. */
#undef gpubin_backend_query
GPUBIN_API const void* gpubin_backend_query(uint32_t loader_abi_version) {
  (void)loader_abi_version;
  __builtin_trap();
}

#elif !defined(FAKE_nameless)

static gpubin_status start(size_t* out_count, gpubin_backend_sink sink) {
#ifdef FAKE_failing
  (void)out_count;
  sink.write(sink.context, "its driver is \033[31masleep");
  return GPUBIN_ERROR_NO_DEVICE;
#else
  (void)sink;
  *out_count = 1;
  return GPUBIN_OK;
#endif
}

/* A gfx906 whose runtime reports neither feature. */
static void describe_device(size_t index, gpubin_backend_device_info* info) {
  (void)index;
  info->name = "Reticent GPU";
  info->target = "amdgcn-amd-amdhsa--gfx906";
}

/* It has xnack off after all, so it refuses a code object whose e_flags say on. */
static gpubin_status load(gpubin_backend_device* device, const gpubin_backend_image* image,
                          gpubin_backend_module** out_module, gpubin_backend_sink sink) {
  (void)device;
  if ((((const unsigned char*)image->data)[49] & 3) == 3) {
    sink.write(sink.context, "xnack is off here");
    return GPUBIN_ERROR_INCOMPATIBLE;
  }
  *out_module = (gpubin_backend_module*)image->data;
  return GPUBIN_OK;
}

static void unload(gpubin_backend_module* module) { (void)module; }

/* Loading an image that has a kernel and a managed variable takes these three. */
static gpubin_status find_kernel(gpubin_backend_module* module,
                                 const gpubin_backend_kernel_layout* layout,
                                 gpubin_backend_kernel_info* out_info, gpubin_backend_sink sink) {
  (void)module, (void)layout, (void)out_info, (void)sink;
  return GPUBIN_OK;
}

static gpubin_status find_variable(gpubin_backend_module* module, const char* symbol,
                                   uint64_t* out_address, gpubin_backend_sink sink) {
  (void)module, (void)symbol, (void)sink;
  *out_address = 1;
  return GPUBIN_OK;
}

static gpubin_status write(gpubin_backend_device* device, uint64_t address, const void* data,
                           size_t size, gpubin_backend_sink sink) {
  (void)device, (void)address, (void)data, (void)size, (void)sink;
  return GPUBIN_OK;
}

/* Stands for each entry that no test reaches. */
static void unreachable(void) { __builtin_trap(); }

#define UNREACHABLE(entry) .entry = (__typeof__(((gpubin_backend*)0)->entry))unreachable

const gpubin_backend* gpubin_backend_query(void) {
  static gpubin_backend table = {
      .abi_version = GPUBIN_BACKEND_ABI_VERSION,
      .start = start,
      .describe_device = describe_device,
      .load = load,
      .unload = unload,
      .find_kernel = find_kernel,
      .find_variable = find_variable,
      UNREACHABLE(allocate),
      UNREACHABLE(deallocate),
      .write = write,
      UNREACHABLE(read),
      UNREACHABLE(create_queue),
      UNREACHABLE(destroy_queue),
      UNREACHABLE(create_event),
      UNREACHABLE(destroy_event),
      UNREACHABLE(launch),
      UNREACHABLE(wait),
  };
#ifdef FAKE_futuristic
  table.abi_version = GPUBIN_BACKEND_ABI_VERSION + 1;
#elif defined(FAKE_short)
  table.launch = NULL;
  table.wait = NULL;
#endif
  return &table;
}

#endif
