// The Bloom filter of an ELF image's GNU hash table. It takes a few bytes for each exported symbol,
// and rules out nearly every other name.
#pragma once

#include <vector>

#include "binary/header_reader.h"

namespace gpubin::internal {

class SymbolFilter {
 public:
  enum class Hash : uint32_t {};
  static Hash hash_of(std::string_view symbol);

  // It rules nothing out if the image is not 64-bit ELF, has no filter, or is damaged on the way to
  // it. Nothing else of the image is checked.
  static SymbolFilter read(Bytes image, HeaderReader& headers);

  bool may_export(Hash symbol) const;

 private:
  std::vector<uint64_t> words_;
  uint32_t shift_ = 0;
};

}  // namespace gpubin::internal
