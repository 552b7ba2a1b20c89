#pragma once

#include "devices.h"

namespace gpubin::python {

// Waits for the work on a HIP stream, with which an HSA queue has no order. If the process has not
// loaded HIP, there can be no such work.
void finish_hip_stream(int device, Stream stream);

}  // namespace gpubin::python
