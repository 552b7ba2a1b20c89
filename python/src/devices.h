// Devices and queues, as the module keeps them. The GIL guards all of this.
#pragma once

#include <deque>
#include <map>
#include <span>

#include "conversions.h"

namespace gpubin::python {

// A CUstream or a hipStream_t.
using Stream = uintptr_t;

class LaunchQueue {
 public:
  // With no queue, it stands for the device's default queue, which is replaced after a failure.
  explicit LaunchQueue(Device device, std::optional<Queue> queue = {},
                       std::optional<Stream> stream = {})
      : device_(device), queue_(std::move(queue)), stream_(stream) {}

  Device device() const { return device_; }
  std::optional<Stream> stream() const { return stream_; }
  Queue queue() const { return queue_ ? *queue_ : Queue::default_of(device_); }

  Event launch(const Kernel& kernel, const LaunchConfig& config,
               std::span<const gpubin_argument> arguments);

 private:
  void make_room();

  Device device_;
  std::optional<Queue> queue_;
  std::optional<Stream> stream_;
  std::deque<Event> launches_;  // The latest, of which some may not have ended.
};

// How DLPack names a device.
struct DlpackDevice {
  int32_t type;
  int32_t id;
  bool operator==(const DlpackDevice&) const = default;
};

// There is one for each device that has been used, and it lasts as long as the process.
class DeviceState {
 public:
  static DeviceState& of(Device device);

  Device device() const { return device_; }
  DlpackDevice dlpack() const { return dlpack_; }
  bool is_host() const;
  bool is_cuda() const;
  // Such as "gfx906 (rocm:0)".
  std::string description() const;

  LaunchQueue& default_queue() { return default_queue_; }
  LaunchQueue& queue_on(Stream stream);
  // Waits for each of those queues in turn.
  void finish(std::optional<double> timeout) const;

 private:
  explicit DeviceState(Device device);

  Device device_;
  DlpackDevice dlpack_;
  LaunchQueue default_queue_;
  std::map<Stream, LaunchQueue> stream_queues_;
};

// Such as "cuda:1".
std::string name_of(DlpackDevice device);

// A device, or what Device::find() takes.
using WhichDevice = std::variant<Device, size_t, std::string>;

Device find_device(const WhichDevice& which);

}  // namespace gpubin::python
