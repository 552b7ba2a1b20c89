#include "contents/stored_bytes.h"

#include <map>
#include <string_view>

namespace gpubin::app {

std::vector<uint64_t> stored_bytes(const File& file, size_t bundle) {
  struct Remainder {
    uint64_t stored = 0;
    uint64_t unpacked = 0;
  };
  std::map<std::pair<uint64_t, std::string_view>, Remainder> streams;
  std::vector<gpubin_image_label> labels(file.bundle(bundle).image_count);
  for (size_t image = 0; image < labels.size(); ++image) {
    const gpubin_image_label& label = labels[image] = file.label(bundle, image);
    Remainder& stream = streams[{label.offset, label.path}];
    stream = {label.stored_size, stream.unpacked + label.size};
  }
  // Each takes its share of what is left, so that the shares add up exactly.
  std::vector<uint64_t> shares;
  for (const gpubin_image_label& label : labels) {
    Remainder& stream = streams[{label.offset, label.path}];
    stream.stored -= shares.emplace_back(share_of(stream.stored, label.size, stream.unpacked));
    stream.unpacked -= label.size;
  }
  return shares;
}

}  // namespace gpubin::app
