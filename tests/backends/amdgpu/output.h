#pragma once

#include <gpubin/gpubin.h>

#include <string>

namespace test {

// It collects what kernels print, for as long as it lives.
struct Output {
  Output() {
    gpubin_set_output_callback(
        [](void* self, const gpubin_output_record* record) {
          auto& output = *static_cast<Output*>(self);
          (record->is_error != 0 ? output.err : output.out).append(record->text, record->size);
          output.device = record->device;
        },
        this);
  }
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output() { gpubin_set_output_callback(nullptr, nullptr); }

  std::string out;
  std::string err;
  const gpubin_device* device = nullptr;
};

}  // namespace test
