// Operations that the scalar and the vector units both have.
#pragma once

#include <llvm/Support/MathExtras.h>

#include <bit>

#include "simulator/number.h"

namespace simulator {

// A shift takes its count modulo the width.
inline unsigned shift_count(Int count, unsigned width = 32) {
  return static_cast<unsigned>(count) & (width - 1);
}

// With `is_signed`, the field's top bit is extended.
inline Int extract_field(Int value, unsigned offset, unsigned width, bool is_signed) {
  if (width == 0) return 0;
  const Format field{is_signed ? Format::Kind::Signed : Format::Kind::Unsigned,
                     width < 64 ? width : 64};
  return field.to_integer(static_cast<uint64_t>(value >> offset));
}

inline Int count_ones(Int value) { return std::popcount(static_cast<uint64_t>(value)); }

// These two count from the bottom and from the top, and give -1 if they find no such bit.
inline Int first_one(Int value) {
  return value == 0 ? -1 : std::countr_zero(static_cast<uint64_t>(value));
}
inline Int first_unlike_sign(Int value, unsigned width) {
  const auto bits = static_cast<uint64_t>(value < 0 ? ~value : value);
  return bits == 0 ? -1 : std::countl_zero(bits << (64 - width));
}

inline Int reverse_bits(Int value, unsigned width) {
  return llvm::reverseBits(static_cast<uint64_t>(value)) >> (64 - width);
}

}  // namespace simulator
