// Describes a file as its original with some parts replaced, so that the rest is never copied.
#pragma once

#include <map>

#include "loader/formats/writers.h"

namespace gpubin::app {

using internal::Bytes;
using internal::Pieces;

// The piece refers to the bytes, which must outlive it.
inline internal::Blob view_of(Bytes bytes) { return {bytes, nullptr}; }

void append(Pieces& pieces, const Pieces& more);
void append_zeros(Pieces& pieces, uint64_t count);

template <class T>
internal::Blob copy_of(std::span<const T> values) {
  return internal::Blob::copy({values.data(), values.size_bytes()});
}

class Splice {
 public:
  explicit Splice(Bytes original) : original_(original) {}

  // Offsets count from the start of the original. The replacement may be of any size.
  void replace(uint64_t offset, uint64_t size, Pieces replacement);

  template <class T>
  void put(uint64_t offset, const T& value) {
    replace(offset, sizeof value, {copy_of<T>({&value, 1})});
  }

  // Throws if two replacements overlap, as they may when the parts of a damaged file do.
  Pieces result() const;

 private:
  struct Edit {
    uint64_t size;
    Pieces replacement;
  };

  Bytes original_;
  std::multimap<uint64_t, Edit> edits_;
};

}  // namespace gpubin::app
