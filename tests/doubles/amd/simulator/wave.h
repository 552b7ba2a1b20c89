// A wave: 32 or 64 lanes that share a program counter and scalar registers.
#pragma once

#include <bit>
#include <span>

#include "simulator/instruction.h"
#include "simulator/number.h"

namespace simulator {

// The lanes whose bits are set, for a range-based loop.
struct Lanes {
  uint64_t mask;

  Lanes begin() const { return *this; }
  static Lanes end() { return {0}; }
  unsigned operator*() const { return static_cast<unsigned>(std::countr_zero(mask)); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const Lanes&) const = default;
};

constexpr bool has_bit(uint64_t bits, size_t index) { return ((bits >> index) & 1) != 0; }

using VectorRegister = std::array<uint32_t, kMaxLanes>;

// A fault or a trap is thrown, as an Ending.
struct Wave {
  enum class State : uint8_t { Running, Sleeping, AtBarrier, AtWaveSync, Ended };

  const Processor& processor;
  Machine& machine;
  Memory& memory;
  std::span<char> lds;
  unsigned lanes;
  uint64_t scratch_begin = 0;  // The scratch memory that is this wave's own.
  uint64_t scratch_size = 0;
  uint64_t pc = 0;  // While an instruction executes, the address of the next.
  State state = State::Running;
  std::array<uint32_t, kScalarRegisters> scalars{};
  std::vector<VectorRegister> vectors{};
  unsigned first_accumulator = 0;  // Among the vector registers.
  uint64_t barriers_signalled = 0;
  bool scc = false;
  uint32_t mode = 0;              // The MODE register: rounding in bits 0-3, denormals in 4-7.
  unsigned indexed_operands = 0;  // Of s_set_gpr_idx_on: a bit for each source, then the result.

  uint64_t pair(unsigned first) const {
    return scalars[first] | (uint64_t{scalars[first + 1]} << 32);
  }
  void set_pair(unsigned first, uint64_t value) {
    scalars[first] = static_cast<uint32_t>(value);
    scalars[first + 1] = static_cast<uint32_t>(value >> 32);
  }
  uint64_t exec() const { return pair(kExec) & low_bits(lanes); }
  uint64_t vcc() const { return pair(kVcc) & low_bits(lanes); }
  Operand exec_operand() const {
    return {.kind = Operand::Kind::Scalar, .first = kExec, .count = lanes / 32};
  }
  Lanes active_lanes() const { return {exec()}; }

  // One of the registers of a vector operand.
  const VectorRegister& vector(const Operand& operand, unsigned index = 0) const {
    return vectors[place_of(operand, index)];
  }
  VectorRegister& vector(const Operand& operand, unsigned index = 0) {
    return vectors[place_of(operand, index)];
  }
  size_t place_of(const Operand& operand, unsigned index) const {
    const size_t place = (operand.is_accumulator ? first_accumulator : 0) + operand.first + index;
    if (place >= vectors.size()) not_simulated("a register beyond those that the kernel asks for");
    return place;
  }

  // The bits of an operand. `format` says how wide a constant is.
  uint64_t read(const Operand& operand, unsigned lane = 0,
                Format format = {Format::Kind::Unsigned, 64}) const;
  void write(const Operand& operand, unsigned lane, uint64_t bits);
};

}  // namespace simulator
