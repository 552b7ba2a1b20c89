#include "backends/common/plugin.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <new>

namespace gpubin::internal::plugin {
namespace {

// Never destroyed, since the vendor's runtime may be gone by then.
Devices& devices() {
  static auto* const list = new Devices;
  return *list;
}

Device& object(gpubin_backend_device* handle) { return *reinterpret_cast<Device*>(handle); }
Module& object(gpubin_backend_module* handle) { return *reinterpret_cast<Module*>(handle); }
Queue& object(gpubin_backend_queue* handle) { return *reinterpret_cast<Queue*>(handle); }
Event& object(gpubin_backend_event* handle) { return *reinterpret_cast<Event*>(handle); }

template <class Handle>
void destroy(Handle* handle) {
  delete &object(handle);
}

template <class Body>
gpubin_status guard(gpubin_backend_sink sink, Body body) noexcept {
  const auto failed = [&](gpubin_status status, const char* text) {
    sink.write(sink.context, text);
    return status;
  };
  try {
    const Result<> result = body();
    return result ? GPUBIN_OK : failed(result.error().status, result.error().message.c_str());
  } catch (const std::bad_alloc&) {
    return failed(GPUBIN_ERROR_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return failed(GPUBIN_ERROR_INTERNAL, error.what());
  }
}

template <class Handle, class T>
Result<> give(Handle** out, Result<std::unique_ptr<T>> made) {
  *out = reinterpret_cast<Handle*>(TRY(std::move(made)).release());
  return {};
}

Result<> give(uint64_t* out, Result<uint64_t> number) {
  *out = TRY(std::move(number));
  return {};
}

// The loader may be older than this plugin, and its struct shorter.
template <class Struct>
void copy_out(Struct* out, Struct value) {
  value.struct_size = out->struct_size;
  std::memcpy(out, &value, std::min(out->struct_size, sizeof value));
}

// Or it may be newer, and ask for something in a field that this plugin does not know.
template <class Struct>
Result<Struct> copy_in(const Struct* in) {
  if (in->struct_size == sizeof *in) return *in;
  Struct value{};
  const std::span bytes(reinterpret_cast<const char*>(in), in->struct_size);
  const size_t known = std::min(bytes.size(), sizeof value);
  std::memcpy(&value, in, known);
  if (std::ranges::any_of(bytes.subspan(known), [](char byte) { return byte != 0; }))
    return fail(GPUBIN_ERROR_UNSUPPORTED, "the request has a field that this plugin does not know");
  return value;
}

gpubin_status start_devices(size_t* out_count, gpubin_backend_sink sink) {
  return guard(sink, [&]() -> Result<> {
    // A process may hold two copies of the loader, and each starts us.
    if (devices().opened.empty()) devices() = TRY(start());
    *out_count = devices().opened.size();
    const std::string reasons = fmt::to_string(fmt::join(devices().left_out, "; "));
    if (*out_count == 0 && !reasons.empty()) return fail(GPUBIN_ERROR_NO_DEVICE, "{}", reasons);
    sink.write(sink.context, reasons.c_str());
    return {};
  });
}

void describe_device(size_t index, gpubin_backend_device_info* out_info) {
  Device& device = *devices().opened[index];
  copy_out(out_info, {.struct_size = 0,
                      .device = reinterpret_cast<gpubin_backend_device*>(&device),
                      .name = device.name.c_str(),
                      .target = device.target.c_str(),
                      .flags = device.flags,
                      .max_code_object_version = device.max_code_object_version,
                      .cuda_driver_version = device.cuda_driver_version,
                      .pci_address = device.pci_address.c_str(),
                      .uuid = device.uuid.c_str(),
                      .native = device.native,
                      .capabilities = device.capabilities,
                      .jit_only_variables = device.jit_only_variables.c_str(),
                      .no_jit_variables = device.no_jit_variables.c_str(),
                      .max_grid = {device.max_grid[0], device.max_grid[1], device.max_grid[2]},
                      .max_rocm_version = device.max_rocm_version,
                      .warp_size = device.warp_size,
                      .resident_warps = device.resident_warps,
                      .clock_hz = device.clock_hz,
                      .public_capabilities = device.public_capabilities});
}

gpubin_status check_device(gpubin_backend_device* device, uint64_t* out_generation,
                           gpubin_backend_sink sink) {
  return guard(sink, [&] {
    *out_generation = object(device).generation();
    return object(device).health();
  });
}

gpubin_status load(gpubin_backend_device* device, const gpubin_backend_image* image,
                   gpubin_backend_module** out_module, gpubin_backend_sink sink) {
  return guard(sink, [&]() -> Result<> {
    const gpubin_backend_image known = TRY(copy_in(image));
    TRY(give(out_module, object(device).load(known)));
    sink.write(sink.context, object(*out_module).log.c_str());
    return {};
  });
}

gpubin_status find_kernel(gpubin_backend_module* module, const gpubin_backend_kernel_layout* layout,
                          gpubin_backend_kernel_info* out_info, gpubin_backend_sink sink) {
  return guard(sink, [&]() -> Result<> {
    const gpubin_backend_kernel_layout known = TRY(copy_in(layout));
    gpubin_backend_kernel_info info{};
    TRY(object(module).find_kernel(known, info));
    copy_out(out_info, info);
    return {};
  });
}

gpubin_status find_variable(gpubin_backend_module* module, const char* symbol,
                            uint64_t* out_address, gpubin_backend_sink sink) {
  return guard(sink, [&] { return give(out_address, object(module).find_variable(symbol)); });
}

gpubin_status allocate(gpubin_backend_device* device, size_t size, uint64_t* out_address,
                       gpubin_backend_sink sink) {
  return guard(sink, [&] { return give(out_address, object(device).allocate(size)); });
}

void deallocate(gpubin_backend_device* device, uint64_t address) {
  object(device).deallocate(address);
}

gpubin_status write(gpubin_backend_device* device, uint64_t address, const void* data, size_t size,
                    gpubin_backend_sink sink) {
  return guard(sink, [&] { return object(device).write(address, data, size); });
}

gpubin_status read(gpubin_backend_device* device, uint64_t address, void* out_data, size_t size,
                   gpubin_backend_sink sink) {
  return guard(sink, [&] { return object(device).read(address, out_data, size); });
}

gpubin_status create_queue(gpubin_backend_device* device, gpubin_backend_queue** out_queue,
                           gpubin_backend_sink sink) {
  return guard(sink, [&] { return give(out_queue, object(device).create_queue()); });
}

gpubin_status wrap_queue(gpubin_backend_device* device, void* stream,
                         gpubin_backend_queue** out_queue, gpubin_backend_sink sink) {
  return guard(sink, [&] { return give(out_queue, object(device).wrap_queue(stream)); });
}

uint64_t native_module(gpubin_backend_module* module) { return object(module).native; }

gpubin_status create_event(gpubin_backend_queue* queue, gpubin_backend_event** out_event,
                           gpubin_backend_sink sink) {
  return guard(sink, [&] { return give(out_event, object(queue).create_event()); });
}

gpubin_status launch(gpubin_backend_event* event, const gpubin_backend_launch* launch,
                     gpubin_backend_sink sink) {
  return guard(sink, [&]() -> Result<> {
    const gpubin_backend_launch known = TRY(copy_in(launch));
    if ((known.flags & ~object(event).known_flags()) != 0)
      return fail(GPUBIN_ERROR_UNSUPPORTED, "the launch has a flag that this plugin does not know");
    if (known.cluster[0] != 0 && !object(event).knows_clusters()) return not_implemented();
    return object(event).launch(known);
  });
}

gpubin_status wait(gpubin_backend_event* event, uint64_t timeout_ns, gpubin_backend_sink sink) {
  return guard(sink, [&]() -> Result<> {
    if (TRY(object(event).wait(timeout_ns))) return {};
    return Failure(Error{GPUBIN_ERROR_TIMEOUT, {}});
  });
}

void set_output(gpubin_backend_device* device, gpubin_backend_output output) {
  object(device).set_output(output);
}

gpubin_status set_limit(gpubin_backend_device* device, gpubin_limit limit, uint64_t bytes,
                        gpubin_backend_sink sink) {
  return guard(sink, [&]() -> Result<> {
    if (limit != GPUBIN_LIMIT_STACK && limit != GPUBIN_LIMIT_HEAP)
      return fail(GPUBIN_ERROR_UNSUPPORTED, "this plugin does not know that limit");
    return object(device).set_limit(limit, bytes);
  });
}

gpubin_status link(gpubin_backend_device* device, const gpubin_backend_image* const* parts,
                   size_t part_count, gpubin_backend_image_sink linked, gpubin_backend_sink sink) {
  return guard(sink, [&]() -> Result<> {
    std::vector<gpubin_backend_image> known;
    for (const gpubin_backend_image* part : std::span(parts, part_count))
      known.push_back(TRY(copy_in(part)));
    return object(device).link(known, linked);
  });
}

gpubin_status copy(gpubin_backend_event* event, const gpubin_backend_copy* copy,
                   gpubin_backend_sink sink) {
  return guard(sink, [&]() -> Result<> { return object(event).copy(TRY(copy_in(copy))); });
}

gpubin_status get_time(gpubin_backend_event* event, uint64_t* out_ns, gpubin_backend_sink sink) {
  return guard(sink, [&] { return give(out_ns, object(event).time_ns()); });
}

}  // namespace
}  // namespace gpubin::internal::plugin

const gpubin_backend* gpubin_backend_query(uint32_t loader_abi_version) {
  namespace plugin = gpubin::internal::plugin;
  static const gpubin_backend table = {
      .struct_size = sizeof table,
      .abi_version = GPUBIN_BACKEND_ABI_VERSION,
      .environment = plugin::environment(),
      .start = plugin::start_devices,
      .describe_device = plugin::describe_device,
      .load = plugin::load,
      .unload = plugin::destroy,
      .find_kernel = plugin::find_kernel,
      .find_variable = plugin::find_variable,
      .allocate = plugin::allocate,
      .deallocate = plugin::deallocate,
      .write = plugin::write,
      .read = plugin::read,
      .create_queue = plugin::create_queue,
      .destroy_queue = plugin::destroy,
      .create_event = plugin::create_event,
      .destroy_event = plugin::destroy,
      .launch = plugin::launch,
      .wait = plugin::wait,
      .native_module = plugin::native_module,
      .wrap_queue = plugin::wrap_queue,
      .check_device = plugin::check_device,
      .set_output = plugin::set_output,
      .set_limit = plugin::set_limit,
      .link = plugin::link,
      .copy = plugin::copy,
      .get_time = plugin::get_time,
  };
  return loader_abi_version >= table.abi_version ? &table : nullptr;
}
