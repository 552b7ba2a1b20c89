// Instructions that move values between lanes and between registers.
#include "simulator/wave.h"

namespace simulator {
namespace {

using In = const Instruction&;
constexpr Format kWord{Format::Kind::Unsigned, 32};

unsigned chosen_lane(const Wave& wave, In instruction) {
  return static_cast<unsigned>(wave.read(instruction.operands[2]) % wave.lanes);
}

// Each active lane reads `data` from the lane that `source_of` gives it, or 0 if that is inactive.
template <class SourceOf>
void gather(Wave& wave, In instruction, const Operand& data, SourceOf source_of) {
  VectorRegister values{};
  for (const unsigned lane : wave.active_lanes()) {
    const unsigned source = source_of(lane);
    if (has_bit(wave.exec(), source)) values[lane] = static_cast<uint32_t>(wave.read(data, source));
  }
  for (const unsigned lane : wave.active_lanes())
    wave.write(instruction.operands[0], lane, values[lane]);
}

// A lane is named by a byte address, as if each had a word of LDS.
unsigned addressed_lane(const Wave& wave, In instruction, unsigned lane) {
  const unsigned span = wave.processor.has(Processor::PermutesInHalves) ? 32 : wave.lanes;
  const uint64_t address = wave.read(instruction.operands[1], lane) + instruction.immediate();
  return (lane / span * span) + static_cast<unsigned>(address / 4 % span);
}

void scatter(Wave& wave, In instruction) {
  VectorRegister values{};
  for (const unsigned lane : wave.active_lanes()) {
    values[addressed_lane(wave, instruction, lane)] =
        static_cast<uint32_t>(wave.read(instruction.operands[2], lane));
  }
  for (const unsigned lane : wave.active_lanes())
    wave.write(instruction.operands[0], lane, values[lane]);
}

// The immediate is a permutation within four lanes, or three masks that act within 32.
void swizzle(Wave& wave, In instruction) {
  const unsigned pattern = instruction.immediate();
  if (pattern >= 0xC000) not_simulated(instruction);
  gather(wave, instruction, instruction.operands[1], [&](unsigned lane) {
    if (has_bit(pattern, 15)) return (lane & ~3U) | ((pattern >> (2 * (lane & 3))) & 3);
    return (lane & 32) | ((((lane & pattern) | (pattern >> 5)) ^ (pattern >> 10)) & 31);
  });
}

// Two scalars hold four bits for each lane of a row of 16. They pick a lane of the same row, or
// with an `other_row` of 16, of its neighbour. op_sel says what happens if that lane is inactive.
Semantics permute_in_rows(unsigned other_row) {
  return [=](Wave& wave, In instruction) {
    const auto word = [&](size_t i) { return wave.read(instruction.operands[i], 0, kWord); };
    const uint64_t choices = (word(2) & low_bits(32)) | (word(3) << 32);
    const bool reads_inactive = has_bit(instruction.op_sel, 0);
    const bool missing_reads_zero = has_bit(instruction.op_sel, 1);
    const VectorRegister values = wave.vector(instruction.operands[1]);
    for (const unsigned lane : wave.active_lanes()) {
      const size_t source = ((lane & ~15U) ^ other_row) + ((choices >> (4 * (lane & 15))) & 15);
      const bool is_there = reads_inactive || has_bit(wave.exec(), source);
      if (is_there || missing_reads_zero)
        wave.write(instruction.operands[0], lane, is_there ? values[source] : 0);
    }
  };
}

void swap_halves_of_wave(Wave& wave, In instruction) {
  if (wave.lanes == 32) return;
  const VectorRegister values = wave.vector(instruction.operands[1]);
  for (const unsigned lane : wave.active_lanes())
    wave.write(instruction.operands[0], lane, values[lane ^ 32]);
}

// M0 is added to the number of one register.
Semantics move_relative(size_t indexed) {
  return [=](Wave& wave, In instruction) {
    std::array operands = {instruction.operands[0], instruction.operands[1]};
    operands[indexed].first += wave.scalars[kM0];
    const bool is_scalar = operands[0].kind == Operand::Kind::Scalar;
    if (instruction.permutation || (is_scalar && operands[indexed].first >= kVcc))
      not_simulated(instruction);
    for (const unsigned lane : is_scalar ? Lanes{1} : wave.active_lanes())
      wave.write(operands[0], lane, wave.read(operands[1], lane, kWord));
  };
}

// Each half of the result comes from a source of its own, and op_sel says from which word.
void move_two_words(Wave& wave, In instruction) {
  for (const unsigned lane : wave.active_lanes()) {
    const auto word = [&](size_t index) {
      const uint64_t both = wave.read(instruction.operands[1 + index], lane, kWord);
      return has_bit(instruction.op_sel, index) ? both >> 32 : both & low_bits(32);
    };
    wave.write(instruction.operands[0], lane, word(0) | (word(1) << 32));
  }
}

}  // namespace

void add_lane_instructions(InstructionTable& table) {
  table["v_readlane_b32"] = [](Wave& w, In i) {
    w.write(i.operands[0], 0, w.read(i.operands[1], chosen_lane(w, i)));
  };
  table["v_writelane_b32"] = [](Wave& w, In i) {
    w.write(i.operands[0], chosen_lane(w, i), w.read(i.operands[1], 0, kWord));
  };
  table["v_readfirstlane_b32"] = [](Wave& w, In i) {
    w.write(i.operands[0], 0, w.read(i.operands[1], *w.active_lanes() % kMaxLanes));
  };
  table["v_swap_b32"] = [](Wave& w, In i) {
    for (const unsigned lane : w.active_lanes())
      std::swap(w.vector(i.operands[0])[lane], w.vector(i.operands[1])[lane]);
  };
  table["v_pk_mov_b32"] = move_two_words;
  table["v_movreld_b32"] = table["s_movreld_b32"] = move_relative(0);
  table["v_movrels_b32"] = table["s_movrels_b32"] = move_relative(1);
  table["v_permlane16_b32"] = permute_in_rows(0);
  table["v_permlanex16_b32"] = permute_in_rows(16);
  table["v_permlane64_b32"] = swap_halves_of_wave;
  table["ds_bpermute_b32"] = [](Wave& w, In i) {
    gather(w, i, i.operands[2], [&](unsigned lane) { return addressed_lane(w, i, lane); });
  };
  table["ds_permute_b32"] = scatter;
  table["ds_swizzle_b32"] = swizzle;
}

}  // namespace simulator
