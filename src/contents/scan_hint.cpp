#include "contents/scan_hint.h"

namespace gpubin::app {

uint64_t bytes_worth_scanning(const File& file) {
  // Every program has a little data, and a hint about each would be noise.
  constexpr uint64_t kMinBytes = 64 << 10;
  const gpubin_file_info info = file.info();
  if (info.unscanned_bytes < kMinBytes) return 0;
  uint64_t code_bytes = 0;
  for (size_t bundle = 0; bundle < info.bundle_count; ++bundle) {
    for (size_t image = 0; image < file.bundle(bundle).image_count; ++image) {
      code_bytes += file.label(bundle, image).stored_size;
      if (code_bytes > info.unscanned_bytes / 100) return 0;
    }
  }
  return info.unscanned_bytes;
}

}  // namespace gpubin::app
