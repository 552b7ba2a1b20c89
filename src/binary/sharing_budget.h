// A table's rows point at their names and contents, and any number of rows may point at the same
// bytes. A small file could then cost time and memory in proportion to the square of its size.
#pragma once

#include "base/bytes.h"

namespace gpubin::internal {

// Lets what the rows point at add up to several times the whole. Linkers do merge equal names.
class SharingBudget {
 public:
  // `what` is plural, as in "the symbols' names".
  SharingBudget(Bytes whole, std::string_view what) : whole_(whole), what_(what) {}

  Result<> spend(uint64_t bytes) {
    spent_ += bytes;
    if (spent_ <= (kTimes * whole_.size()) + kLeast) return {};
    return whole_.error(GPUBIN_ERROR_LIMIT,
                        "{} share their bytes, and add up to more than the limit of {} times the "
                        "{} bytes that hold them",
                        what_, kTimes, whole_.size());
  }

 private:
  static constexpr uint64_t kTimes = 16;
  static constexpr uint64_t kLeast = 64 << 10;

  Bytes whole_;
  std::string_view what_;
  uint64_t spent_ = 0;
};

}  // namespace gpubin::internal
