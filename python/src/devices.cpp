#include "devices.h"

#include <nanobind/ndarray.h>

#include <gpubin/detail/containment.hpp>

#include "machines/present_gpus.h"
#include "waiting.h"

namespace gpubin::python {
namespace {

DlpackDevice dlpack_device_of(Device device) {
  const gpubin_device_info info = device.info();
  if (info.is_gpu == 0) return {nb::device::cpu::value, 0};
  const int32_t id = device.properties().number;
  if (info.backend == app::kNvidiaBackend) return {nb::device::cuda::value, id};
  constexpr int32_t kExtensionDevice = 12;
  return {info.backend == app::kAmdBackend ? nb::device::rocm::value : kExtensionDevice, id};
}

// `stream` is a number, or an object that has the __cuda_stream__ protocol.
Stream stream_of(nb::handle stream) {
  Stream handle = 0;
  const nb::object number = nb::hasattr(stream, "__cuda_stream__")
                                ? nb::object(stream.attr("__cuda_stream__")()[1])
                                : nb::borrow(stream);
  if (nb::try_cast(number, handle)) return handle;
  throw invalid_argument(
      "a stream must be a number, such as PyTorch's stream.cuda_stream or CuPy's stream.ptr");
}

LaunchQueue new_queue(Device device, const nb::object& stream) {
  if (stream.is_none()) return LaunchQueue(device, Queue(device));
  const Stream handle = stream_of(stream);
  return LaunchQueue(device, Queue::on_stream(device, std::bit_cast<void*>(handle)), handle);
}

}  // namespace

LaunchQueue::LaunchQueue(Device device, std::optional<Queue> queue, std::optional<Stream> stream)
    : device_(device), queue_(std::move(queue)), stream_(stream) {
  static uint64_t count = 0;
  id_ = ++count;
  // These are the numbers that gpubin_queue_launch() states.
  if (stream_) depth_ = device.info().backend == app::kAmdBackend ? 16384 : 1024;
}

// The library would wait for room itself, but where Ctrl-C cannot reach it. On the caller's stream,
// nobody may ever wait through gpubin, so this also looks for launches whose arrays can go back.
void LaunchQueue::make_room() {
  try {
    while (!launches_.empty() &&
           ((stream_ && to_last_borrower_ > 0) || launches_.size() >= depth_)) {
      // Giving an array back can run any Python code, so the list is not held meanwhile.
      const Event oldest = launches_.front();
      if (!oldest.wait_for({})) {
        if (launches_.size() < depth_) return;
        wait_until([&](auto time) { return oldest.wait_for(time); });
      }
      if (!launches_.empty() && launches_.front() == oldest) {
        launches_.pop_front();
        if (to_last_borrower_ > 0) --to_last_borrower_;
      }
    }
  } catch (const Error&) {
    // Unless its queue has been replaced, the launch that follows reports this failure.
    launches_.clear();
    to_last_borrower_ = 0;
  }
}

// Where two queues cannot be ordered on the device, the library waits.
void LaunchQueue::after(const Event& event) {
  make_room();
  without_gil([&, now = queue()] { now.after(event); });
}

DeviceState::DeviceState(Device device)
    : device_(device), dlpack_(dlpack_device_of(device)), default_queue_(device) {}

DeviceState& DeviceState::of(Device device) {
  static auto& states = *new std::map<gpubin_device*, DeviceState>;
  auto found = states.find(device.get());
  if (found == states.end()) found = states.emplace(device.get(), DeviceState(device)).first;
  return found->second;
}

bool DeviceState::is_host() const { return dlpack_.type == nb::device::cpu::value; }
bool DeviceState::is_cuda() const { return dlpack_.type == nb::device::cuda::value; }

std::string DeviceState::description() const {
  return fmt::format("{} ({})", device_.info().target, name_of(dlpack()));
}

DlpackDevice DeviceState::dlpack() const {
  return has_seen_array_ ? dlpack_ : dlpack_device_of(device_);
}

bool DeviceState::has(DlpackDevice array) {
  if (is_cuda() && array.type == nb::device::cuda_managed::value) return true;
  if (array.type != dlpack_.type) return false;
  if (!std::exchange(has_seen_array_, true)) dlpack_ = dlpack_device_of(device_);
  return array == dlpack_;
}

LaunchQueue* DeviceState::queue_on(Stream stream) {
  constexpr Stream kPerThread = 2;
  if (stream == kPerThread) return nullptr;
  stream = canonical(stream);
  auto found = stream_queues_.find(stream);
  if (found != stream_queues_.end()) return &found->second;
  try {
    const Queue queue = Queue::on_stream(device_, std::bit_cast<void*>(stream));
    return &stream_queues_.try_emplace(stream, device_, queue, stream).first->second;
  } catch (const Error& error) {
    if (error.status() == GPUBIN_ERROR_UNSUPPORTED) return nullptr;
    throw;
  }
}

Stream DeviceState::current_stream() {
  void* stream = nullptr;
  if (ask_current_stream && ask_current_stream(dlpack_.type, dlpack_.id, &stream) != 0)
    throw nb::python_error();
  if (const Stream told = canonical(std::bit_cast<Stream>(stream)); told != 0) return told;
  if (is_host()) return 0;
  static nb::handle ask;  // An import may release the GIL, so it cannot be the initialiser.
  if (!ask)
    ask = nb::getattr(nb::module_::import_("gpubin._streams"), "streams_that_may_be_captured")
              .release();
  for (const nb::handle number : ask(device_)) {
    const Stream candidate = canonical(nb::cast<Stream>(number));
    const LaunchQueue* const queue = candidate == 0 ? nullptr : queue_on(candidate);
    if (queue && queue->is_capturing()) return candidate;
  }
  return 0;
}

void DeviceState::finish_all() const {
  wait_until([&](auto time) { return device_.finish_for(time); });
}

void DeviceState::synchronize() const {
  finish_all();
  try {
    without_gil([&] { device_.synchronize(); });
  } catch (const Error& error) {
    if (!has_seen_capture || testing::is_lost(device_)) throw;
    throw Error(error.status(),
                fmt::format("{}; while a graph is being captured, give all work on Buffers "
                            "queue=Queue(device, stream=...), and read none",
                            error.what()));
  }
}

void DeviceState::finish(std::optional<double> timeout) const {
  python::finish(default_queue_.queue(), timeout);
  for (const auto& [stream, queue] : stream_queues_) python::finish(queue.queue(), timeout);
}

std::string name_of(DlpackDevice device) {
  switch (device.type) {
    case nb::device::cpu::value: return "cpu";
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value: return fmt::format("cuda:{}", device.id);
    case nb::device::rocm::value: return fmt::format("rocm:{}", device.id);
    default: return fmt::format("device {} of DLPack's type {}", device.id, device.type);
  }
}

Device find_device(const WhichDevice& which) {
  if (const Device* device = std::get_if<Device>(&which)) return *device;
  const size_t* index = std::get_if<size_t>(&which);
  const std::string name = index ? std::to_string(*index) : std::get<std::string>(which);
  return without_gil([&] {
    if (!name.starts_with("cuda:") && !name.starts_with("rocm:")) return Device::find(name);
    for (const Device device : devices()) {
      if (name_of(dlpack_device_of(device)) == name) return device;
    }
    throw Error(GPUBIN_ERROR_NO_DEVICE, fmt::format("there is no device {:?}", name));
  });
}

void bind_devices(nb::module_& module) {
  const auto field = [](const char* gpubin_device_info::* member) {
    return [member](Device device) { return decoded(device.info().*member); };
  };
  using Properties = gpubin_device_properties;
  nb::class_<Properties>(module, "DeviceProperties",
                         "A field is 0 if the device has no such thing.")
      .def_ro("memory_bytes", &Properties::memory_bytes)
      .def_ro("max_shared_bytes", &Properties::max_shared_bytes)
      .def_prop_ro("max_grid",
                   [](const Properties& all) {
                     return std::tuple(all.max_grid[0], all.max_grid[1], all.max_grid[2]);
                   })
      .def_ro("max_block_threads", &Properties::max_block_threads)
      .def_ro("multiprocessors", &Properties::multiprocessors)
      .def_ro("max_multiprocessor_threads", &Properties::max_multiprocessor_threads)
      .def_ro("warp_size", &Properties::warp_size)
      .def_ro("number", &Properties::number, "Its number in HIP or CUDA.")
      .def("__repr__", repr_of_fields);
  nb::class_<Device>(module, "Device", "A GPU, or the host.")
      .def(
          "__init__",
          [](Device* self, const WhichDevice& which) { new (self) Device(find_device(which)); },
          "which"_a, "Finds a device by its index, backend, target, PCI address or UUID.")
      .def_prop_ro("backend", field(&gpubin_device_info::backend))
      .def_prop_ro("name", field(&gpubin_device_info::name))
      .def_prop_ro("target", field(&gpubin_device_info::target))
      .def_prop_ro("pci_address", field(&gpubin_device_info::pci_address))
      .def_prop_ro("uuid", field(&gpubin_device_info::uuid))
      .def_prop_ro("is_gpu", [](Device device) { return device.info().is_gpu != 0; })
      .def(
          "set_limits",
          [](Device device, std::optional<uint64_t> stack, std::optional<uint64_t> heap) {
            if (stack) device.set_limit(GPUBIN_LIMIT_STACK, *stack);
            if (heap) device.set_limit(GPUBIN_LIMIT_HEAP, *heap);
          },
          nb::kw_only(), "stack"_a = nb::none(), "heap"_a = nb::none(),
          "Sets the bytes of each thread's stack, and of all that kernels can take with malloc.")
      .def(
          "finish", [](Device device, Seconds timeout) { DeviceState::of(device).finish(timeout); },
          "timeout"_a = nb::none(), "Waits for every launch that was not given a queue.")
      .def(
          "synchronize", [](Device device) { DeviceState::of(device).synchronize(); },
          "Waits for all of gpubin's queues, and for every other library's streams.")
      .def_prop_ro("properties", &Device::properties)
      .def(
          "__eq__", [](Device a, Device b) { return a == b; }, nb::is_operator(),
          nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__", [](Device device) { return std::bit_cast<intptr_t>(device.get()); })
      .def("__repr__", [](Device device) {
        return fmt::format("<Device {} {}>", device.info().backend, device.info().target);
      });
  module.def("devices", &devices, nb::call_guard<GilReleased>(),
             "Returns every device, with the host last. This starts the vendors' drivers.");

  nb::class_<LaunchQueue>(module, "Queue", "Launches that run one after another.")
      .def(
          "__init__",
          [](LaunchQueue* self, const WhichDevice& device, const nb::object& stream) {
            new (self) LaunchQueue(new_queue(find_device(device), stream));
          },
          "device"_a, nb::kw_only(), "stream"_a = nb::none(),
          "Makes a queue. With `stream`, it launches on that HIP or CUDA stream of yours.")
      .def_prop_ro("device", &LaunchQueue::device)
      .def(
          "mark",
          [](LaunchQueue& queue) {
            return queue.submit([](const Queue& on) { return on.mark(); });
          },
          "Returns an event that ends once all that is now on the queue has.")
      .def("after", &LaunchQueue::after, "event"_a,
           "Makes later work on the queue wait for an event of another.")
      .def(
          "finish",
          [](const LaunchQueue& queue, Seconds timeout) { finish(queue.queue(), timeout); },
          "timeout"_a = nb::none(), "Waits for every launch made so far.");

  nb::class_<Event>(module, "Event", "The end of a launch.")
      .def("wait", &wait, "timeout"_a = nb::none(),
           "Waits for the launch. After `timeout` seconds, it raises WaitTimeoutError.")
      .def(
          "done", [](const Event& event) { return event.wait_for({}); },
          "Returns whether the launch has ended.")
      .def(
          "time",
          [](const Event& event) {
            wait(event);
            return std::chrono::duration<double>(event.time()).count();
          },
          "Waits for a launch that was made with timed=True, and returns its seconds.")
      .def(
          "time_since",
          [](const Event& event, const Event& earlier) {
            wait(earlier);
            wait(event);
            return std::chrono::duration<double>(event.time_since(earlier)).count();
          },
          "earlier"_a, "Returns the seconds between two events, each a mark or a timed launch.");
}

}  // namespace gpubin::python
