#pragma once

#include "arrays.h"

namespace gpubin::python {

using Memory = Buffer<std::byte>;

// Python's Buffer: device memory, with the shape and the type of an array.
struct DeviceArray {
  DeviceState* device;
  Memory memory;
  std::vector<int64_t> shape;
  Element element;
  nb::object numpy_type{};  // It may be null if DLPack has the type.

  // The latest launch that was given it, and the queue of that launch, which is only compared.
  mutable std::optional<Event> last_use{};
  const LaunchQueue* last_queue = nullptr;
  bool last_queue_was_given = false;  // By the caller, as `queue`.
  bool is_exported = false;           // Another library may read it at any time.

  // Makes a buffer of one dimension from a variable's memory. Without a type, it holds bytes.
  static DeviceArray of_variable(DeviceState& device, Memory memory, nb::handle type);

  void wait_for_last_use() const;
};

}  // namespace gpubin::python
