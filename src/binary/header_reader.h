// The headers of a large library lie far apart. To touch each in the file's mapping would have the
// kernel read ahead around it, and map many pages for the sake of a few bytes. A read is several
// times quicker, and keeps nothing.
#pragma once

#include <array>

#include "base/bytes.h"

namespace gpubin::internal {

class HeaderReader {
 public:
  // One that leaves all bytes where they are.
  HeaderReader() = default;
  // `descriptor` is of the file that `mapping` maps, and must stay open.
  HeaderReader(int descriptor, Bytes mapping);

  // As bytes.first(size), but it may be a copy, which lasts until the next call.
  Bytes first(Bytes bytes, uint64_t size);

  // From the first byte that is not zero.
  Bytes skip_zeros(Bytes bytes);

 private:
  int descriptor_ = -1;
  bool found_padding_ = false;  // The last time that skip_zeros() looked.
  Bytes mapping_;
  Bytes held_;  // In `buffer_`.
  std::array<char, 4096> buffer_;
};

}  // namespace gpubin::internal
