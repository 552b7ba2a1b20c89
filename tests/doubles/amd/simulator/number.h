// The types of operands. Every integer is widened to 128 bits and every floating-point number to a
// double, so that one row of a table serves all widths, and overflow can be seen afterwards.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace simulator {

__extension__ using Int = __int128;
__extension__ using Half = _Float16;

constexpr uint64_t low_bits(unsigned count) {
  return count < 64 ? (uint64_t{1} << count) - 1 : ~uint64_t{0};
}

struct Format {
  enum class Kind : uint8_t {
    Unsigned,
    Signed,
    Float,
    Halves,  // Two half-precision numbers, which are read as bits.
    Mask,    // Scalar registers that hold a bit for each lane.
    Carry,   // A second result: a mask of the lanes whose first result overflowed.
  };

  Kind kind;
  unsigned bits;

  Int least() const { return kind == Kind::Signed ? -(Int{1} << (bits - 1)) : 0; }
  Int greatest() const { return least() + low_bits(bits); }

  Int to_integer(uint64_t raw) const {
    const Int value = raw & low_bits(bits);
    return value > greatest() ? value - (Int{1} << bits) : value;
  }
  double to_real(uint64_t raw) const {
    if (bits == 64) return std::bit_cast<double>(raw);
    if (bits == 32) return std::bit_cast<float>(static_cast<uint32_t>(raw));
    return static_cast<double>(std::bit_cast<Half>(static_cast<uint16_t>(raw)));
  }
  uint64_t from_real(double value) const {
    if (bits == 64) return std::bit_cast<uint64_t>(value);
    if (bits == 16 && kind == Kind::Float) return std::bit_cast<uint16_t>(static_cast<Half>(value));
    return std::bit_cast<uint32_t>(static_cast<float>(value));
  }
  double least_normal() const {
    if (bits == 64) return std::numeric_limits<double>::min();
    return bits == 32 ? std::numeric_limits<float>::min() : 0x1p-14;
  }
};

// One row of a table stands for an instruction of each of several types.
struct Variant {
  std::string mnemonic;
  std::vector<Format> formats;  // Of the operands, result first. The last one repeats.

  const Format& format(size_t operand) const {
    return formats[operand < formats.size() ? operand : formats.size() - 1];
  }
};

// `row` is as in "v_ldexp_T T T i32": a mnemonic, then the formats of its operands, which are all T
// if none is given. Each of `types`, as in "f16 f32 f64", takes the place of T in turn.
std::vector<Variant> variants_of(std::string_view row, std::string_view types);

}  // namespace simulator
