/* cc -shared -fPIC inline.c $(pkg-config --cflags gpubin) -o gpubin-inline.so
 *
 * A whole backend. It runs CPU images, and calls each function on the thread that launches it, so a
 * launch has ended by the time that it returns. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <gpubin/backend.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): an address on this device is a pointer. */

enum { kMostArguments = 6 }; /* NOLINT(performance-enum-size) */

typedef void (*function)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

static struct utsname machine;

static gpubin_status fail(gpubin_status status, gpubin_backend_sink sink, const char* cause) {
  sink.write(sink.context, cause);
  return status;
}

static gpubin_status start(size_t* out_device_count, gpubin_backend_sink sink) {
  if (uname(&machine) != 0) return fail(GPUBIN_ERROR_NO_DEVICE, sink, "uname failed");
  *out_device_count = 1;
  return GPUBIN_OK;
}

static void describe_device(size_t index, gpubin_backend_device_info* info) {
  (void)index;
  info->name = "The calling thread";
  info->target = machine.machine;
  info->capabilities = GPUBIN_BACKEND_CAN_RUN_AFTER_FORK;
}

/* The dynamic linker takes only files. A module's handle is what dlopen gives. */
static gpubin_status load(gpubin_backend_device* device, const gpubin_backend_image* image,
                          gpubin_backend_module** out_module, gpubin_backend_sink sink) {
  (void)device;
  char path[] = "/tmp/gpubin-inline-XXXXXX";
  const int file = mkstemp(path);
  if (file < 0) return fail(GPUBIN_ERROR_IO, sink, "cannot create a file in /tmp");
  const int written = write(file, image->data, image->size) == (ssize_t)image->size;
  close(file);
  *out_module = written ? dlopen(path, RTLD_NOW) : NULL;
  unlink(path);
  if (!written) return fail(GPUBIN_ERROR_IO, sink, "cannot write a file in /tmp");
  return *out_module ? GPUBIN_OK : fail(GPUBIN_ERROR_INCOMPATIBLE, sink, dlerror());
}

static void unload(gpubin_backend_module* module) { dlclose(module); }

static gpubin_status find_variable(gpubin_backend_module* module, const char* symbol,
                                   uint64_t* out_address, gpubin_backend_sink sink) {
  *out_address = (uintptr_t)dlsym(module, symbol);
  return *out_address != 0 ? GPUBIN_OK
                           : fail(GPUBIN_ERROR_NOT_FOUND, sink, "dlsym does not find it");
}

/* A kernel's handle is the function's address. A limit left at zero would refuse every launch. */
static gpubin_status find_kernel(gpubin_backend_module* module,
                                 const gpubin_backend_kernel_layout* layout,
                                 gpubin_backend_kernel_info* info, gpubin_backend_sink sink) {
  const gpubin_status status = find_variable(module, layout->symbol, &info->native, sink);
  info->kernel = (gpubin_backend_kernel*)info->native;
  info->max_block_threads = UINT64_MAX;
  info->max_shared_bytes = UINT64_MAX;
  return status;
}

static gpubin_status allocate(gpubin_backend_device* device, size_t size, uint64_t* out_address,
                              gpubin_backend_sink sink) {
  (void)device;
  *out_address = (uintptr_t)malloc(size);
  return *out_address != 0 ? GPUBIN_OK : fail(GPUBIN_ERROR_OUT_OF_MEMORY, sink, "out of memory");
}

static void deallocate(gpubin_backend_device* device, uint64_t address) {
  (void)device;
  free((void*)address);
}

static gpubin_status write_memory(gpubin_backend_device* device, uint64_t address, const void* data,
                                  size_t size, gpubin_backend_sink sink) {
  (void)device, (void)sink;
  memcpy((void*)address, data, size);
  return GPUBIN_OK;
}

static gpubin_status read_memory(gpubin_backend_device* device, uint64_t address, void* out_data,
                                 size_t size, gpubin_backend_sink sink) {
  (void)device, (void)sink;
  memcpy(out_data, (const void*)address, size);
  return GPUBIN_OK;
}

/* Queues and events have nothing to remember here. But a handle must not be NULL. */
static gpubin_status create_queue(gpubin_backend_device* device, gpubin_backend_queue** out_queue,
                                  gpubin_backend_sink sink) {
  (void)device, (void)sink;
  *out_queue = (gpubin_backend_queue*)&machine;
  return GPUBIN_OK;
}

static gpubin_status create_event(gpubin_backend_queue* queue, gpubin_backend_event** out_event,
                                  gpubin_backend_sink sink) {
  (void)sink;
  *out_event = (gpubin_backend_event*)queue;
  return GPUBIN_OK;
}

static void destroy_queue(gpubin_backend_queue* queue) { (void)queue; }
static void destroy_event(gpubin_backend_event* event) { (void)event; }

/* Each argument of a CPU function has at most the size of a pointer. */
static gpubin_status launch(gpubin_backend_event* event, const gpubin_backend_launch* request,
                            gpubin_backend_sink sink) {
  (void)event;
  if (request->value_count > kMostArguments)
    return fail(GPUBIN_ERROR_INVALID_ARGUMENT, sink, "this backend passes at most 6 arguments");
  uintptr_t words[kMostArguments] = {0};
  for (size_t i = 0; i < request->value_count; ++i)
    memcpy(&words[i], request->values[i], request->sizes[i]);
  ((function)(uintptr_t)request->kernel)(words[0], words[1], words[2], words[3], words[4],
                                         words[5]);
  return GPUBIN_OK;
}

static gpubin_status wait_for(gpubin_backend_event* event, uint64_t timeout_ns,
                              gpubin_backend_sink sink) {
  (void)event, (void)timeout_ns, (void)sink;
  return GPUBIN_OK;
}

const gpubin_backend* gpubin_backend_query(void) {
  static const gpubin_backend table = {
      .abi_version = GPUBIN_BACKEND_ABI_VERSION,
      .start = start,
      .describe_device = describe_device,
      .load = load,
      .unload = unload,
      .find_kernel = find_kernel,
      .find_variable = find_variable,
      .allocate = allocate,
      .deallocate = deallocate,
      .write = write_memory,
      .read = read_memory,
      .create_queue = create_queue,
      .destroy_queue = destroy_queue,
      .create_event = create_event,
      .destroy_event = destroy_event,
      .launch = launch,
      .wait = wait_for,
  };
  return &table;
}

/* NOLINTEND(performance-no-int-to-ptr) */
