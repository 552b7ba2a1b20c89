// A decoded instruction, and the table that gives each mnemonic its meaning.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "simulator/simulator.h"

namespace simulator {

inline constexpr unsigned kMaxLanes = 64;

// The special registers' places among the scalar registers.
inline constexpr unsigned kVcc = 106;
inline constexpr unsigned kTrapRegisters = 108;
inline constexpr unsigned kM0 = 124;
inline constexpr unsigned kExec = 126;
inline constexpr unsigned kFlatScratch = 128;
inline constexpr unsigned kScalarRegisters = 130;

struct Operand {
  enum class Kind : uint8_t {
    Off,  // It reads as zero, and what is written to it is dropped.
    Scalar,
    Vector,
    Integer,  // An inline constant.
    Real,     // Likewise. Its bits depend on the width at which it is read.
    Literal,  // The word that follows the instruction.
    Scc,
  };

  Kind kind = Kind::Off;
  unsigned first = 0;  // The first register, and how many there are.
  unsigned count = 0;
  uint64_t integer = 0;
  double real = 0;
  bool is_accumulator = false;  // As in a0. It counts from the wave's first accumulation register.
  bool is_high_half = false;    // As in v0.h.
  bool negate = false;
  bool absolute = false;
  bool sign_extend = false;
};

// The part of a register that sub-dword addressing (SDWA) reads or writes.
struct Field {
  unsigned shift = 0;
  unsigned bits = 32;
};

// What SDWA does with the bits of the destination outside its field.
enum class UnusedBits : uint8_t { Zero, SignExtend, Preserve };

// Data-parallel primitives (DPP) take the first source from another lane.
struct LanePermutation {
  std::array<int, kMaxLanes> source{};  // Negative where there is no such lane.
  unsigned row_mask = 0xF;
  unsigned bank_mask = 0xF;
  bool missing_reads_zero = false;  // Otherwise a lane with no source is not written.
  bool reads_inactive = false;      // Otherwise an inactive lane counts as missing.
};

struct Instruction;
struct Wave;
using Semantics = std::function<void(Wave&, const Instruction&)>;

struct Instruction {
  std::string text;                      // Empty if the bytes are no instruction.
  const Semantics* semantics = nullptr;  // Null if it is not simulated.
  uint32_t word = 0;                     // The first word of its encoding.
  unsigned size = 0;
  std::vector<Operand> operands;

  int32_t offset = 0;
  std::array<int32_t, 2> pair_offsets{};
  bool returns_old_value = false;  // If it is an atomic.
  bool clamp = false;
  double output_scale = 1;
  std::array<Field, 3> source_fields{};
  Field result_field;
  UnusedBits unused_bits = UnusedBits::Zero;
  // Each of these has a bit for each source. In op_sel, a bit for the result follows.
  unsigned op_sel = 0;
  std::optional<unsigned> op_sel_hi;
  unsigned neg_lo = 0;
  unsigned neg_hi = 0;
  std::optional<LanePermutation> permutation;
  std::vector<Instruction> pair;  // The two halves of a dual instruction.

  uint16_t immediate() const { return static_cast<uint16_t>(word); }
};

// The words at the program counter. No instruction has more.
using Encoding = std::array<uint32_t, 3>;

// The result lasts as long as the process.
const Instruction& decode(const Processor& processor, unsigned lanes, const Encoding& encoding);

// By mnemonic, without the suffix that names an encoding.
using InstructionTable = std::unordered_map<std::string, Semantics>;

void add_control_instructions(InstructionTable& table);
void add_scalar_instructions(InstructionTable& table);
void add_integer_instructions(InstructionTable& table);
void add_float_instructions(InstructionTable& table);
void add_lane_instructions(InstructionTable& table);
void add_matrix_instructions(InstructionTable& table);
void add_memory_instructions(InstructionTable& table);

// What a dual instruction does.
void execute_pair(Wave& wave, const Instruction& instruction);

// Whether it only waits, hints or acts on a cache.
bool has_no_effect(std::string_view mnemonic);

[[noreturn]] void not_simulated(const Instruction& instruction);

}  // namespace simulator
