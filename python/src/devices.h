// Devices and queues, as the module keeps them. The GIL guards all of this.
#pragma once

#include <deque>
#include <map>
#include <span>

#include "conversions.h"

namespace gpubin::python {

// A CUstream or a hipStream_t.
using Stream = uintptr_t;

// A library's function of DLPack's exchange API. It gives 0, or else sets a Python error.
using AskCurrentStream = int (*)(int32_t device_type, int32_t device_id, void** stream);

class LaunchQueue {
 public:
  // With no queue, it stands for the device's default queue, which is replaced after a failure.
  explicit LaunchQueue(Device device, std::optional<Queue> queue = {},
                       std::optional<Stream> stream = {});

  uint64_t id() const { return id_; }  // No other has had it.
  Device device() const { return device_; }
  std::optional<Stream> stream() const { return stream_; }
  Queue queue() const { return queue_ ? *queue_ : Queue::default_of(device_); }

  // Gives the queue to `work`, which returns its event. `borrows` says that it holds another
  // library's arrays.
  template <class Work>
  Event submit(Work work, bool borrows = false) {
    const Queue now = queue();
    make_room();
    Event event = work(now);
    if (event.was_captured()) return event;
    launches_.push_back(event);
    if (borrows) to_last_borrower_ = launches_.size();
    return event;
  }

  void after(const Event& event);
  bool is_capturing() const { return stream_ && queue().mark().was_captured(); }

 private:
  void make_room();

  uint64_t id_;
  size_t depth_ = 64;
  Device device_;
  std::optional<Queue> queue_;
  std::optional<Stream> stream_;
  std::deque<Event> launches_;   // The latest, of which some may not have ended.
  size_t to_last_borrower_ = 0;  // How many of them there are, up to the last that borrows.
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
  DlpackDevice dlpack() const;
  // Whether another library's array is on this device.
  bool has(DlpackDevice array);
  bool is_host() const;
  bool is_cuda() const;
  // DLPack and CUDA have two names for the default stream.
  Stream canonical(Stream stream) const { return is_cuda() && stream == 1 ? 0 : stream; }
  // Such as "gfx906 (rocm:0)".
  std::string description() const;

  LaunchQueue& default_queue() { return default_queue_; }
  // It is null for a per-thread stream, or if the process has no HIP that has this GPU.
  LaunchQueue* queue_on(Stream stream);
  // Waits for each of those queues in turn.
  void finish(std::optional<double> timeout) const;
  // The first waits for all of gpubin's queues, and the second for other libraries' streams too.
  void finish_all() const;
  void synchronize() const;

  // The stream that the calling thread works on, in the latest library whose array could tell us,
  // or else one that PyTorch or CuPy is capturing. It is 0 if there is none.
  Stream current_stream();

  AskCurrentStream ask_current_stream = nullptr;
  bool has_seen_capture = false;

 private:
  explicit DeviceState(Device device);

  Device device_;
  DlpackDevice dlpack_;  // HIP may since have been loaded, and have numbered it otherwise.
  bool has_seen_array_ = false;
  LaunchQueue default_queue_;
  std::map<Stream, LaunchQueue> stream_queues_;
};

// Such as "cuda:1".
std::string name_of(DlpackDevice device);

// A device, or what Device::find() takes.
using WhichDevice = std::variant<Device, size_t, std::string>;

Device find_device(const WhichDevice& which);

}  // namespace gpubin::python
