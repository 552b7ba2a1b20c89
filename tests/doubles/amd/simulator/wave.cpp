#include "simulator/wave.h"

namespace simulator {

using Kind = Operand::Kind;

uint64_t Wave::read(const Operand& operand, unsigned lane, Format format) const {
  switch (operand.kind) {
    case Kind::Off: return 0;
    case Kind::Scalar: return operand.count == 1 ? scalars[operand.first] : pair(operand.first);
    case Kind::Vector: {
      const uint64_t high = operand.count == 1 ? 0 : vector(operand, 1)[lane];
      return vector(operand)[lane] | (high << 32);
    }
    case Kind::Integer: return operand.integer;
    case Kind::Real: return format.from_real(operand.real);
    case Kind::Scc: return scc ? 1 : 0;
    case Kind::Literal: break;
  }
  // A literal has 32 bits. They are the high half of a double, and the low half of an integer.
  const auto word = static_cast<uint32_t>(operand.integer);
  if (format.bits == 64 && format.kind == Format::Kind::Float) return uint64_t{word} << 32;
  if (format.kind == Format::Kind::Signed) return static_cast<uint64_t>(static_cast<int32_t>(word));
  return word;
}

void Wave::write(const Operand& operand, unsigned lane, uint64_t bits) {
  if (operand.kind == Kind::Scc) scc = bits != 0;
  for (unsigned i = 0; i < operand.count; ++i) {
    uint32_t& word =
        operand.kind == Kind::Vector ? vector(operand, i)[lane] : scalars[operand.first + i];
    word = static_cast<uint32_t>(bits >> (32 * i));
  }
}

char* Memory::reach(uint64_t address, size_t size, Access access) {
  if (char* bytes = translate(address, size, access)) return bytes;
  // As on the CPU, an address is valid only if its top 17 bits are all the same.
  if (const uint64_t top = address >> 47; top != 0 && top != low_bits(17))
    throw Ending{Ending::Kind::ApertureViolation};
  using enum Ending::Kind;
  if (!translate(address, size, Access::Read)) throw Ending{PageNotPresent, address};
  throw Ending{access == Access::Write ? PageReadOnly : PageNotExecutable, address};
}

}  // namespace simulator
