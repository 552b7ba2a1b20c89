#include "simulator/vector_unit.h"

#include <algorithm>
#include <cmath>

namespace simulator {
namespace {

using Kind = Format::Kind;

// A row of the table, for one type. It has one of the two functions.
struct Operation {
  Variant variant;
  IntegerFunction integer_function = nullptr;
  RealFunction real_function = nullptr;

  bool has(std::string_view part) const { return variant.mnemonic.find(part) != std::string::npos; }

  size_t first_source = variant.format(1).kind == Kind::Carry ? 2 : 1;
  bool is_packed = has("v_pk_");
  bool is_mixed = has("v_fma_mix");  // Each source is f32 or f16.
  bool accumulates = has("mac_") || has("dot2c_") || has("dot4c_");
  bool sets_exec = has("v_cmpx_");
  bool writes_high_half = has("v_fma_mixhi_");
};

// The MODE register says whether denormals survive. Its bits 4 and 5 are for single precision.
double least_to_survive(const Wave& wave, const Format& format, Access access) {
  const unsigned bit = (format.bits == 32 ? 4U : 6U) + (access == Access::Write ? 1U : 0U);
  return has_bit(wave.mode, bit) ? 0 : format.least_normal();
}

double flushed(double value, double least) {
  return std::abs(value) < least ? std::copysign(0.0, value) : value;
}

// One instruction on one wave.
class Step {
 public:
  Step(const Operation& operation, Wave& wave, const Instruction& instruction)
      : operation_(operation),
        wave_(wave),
        instruction_(instruction),
        result_(operation.variant.format(0)),
        destination_(indexed(instruction.operands[0], 3)),
        lanes_{enabled_lanes()} {}

  void run() {
    // Nothing is written until every lane has read, since a lane may read another's registers.
    Column results = compute(/*high=*/false);
    if (operation_.is_packed) {
      const Column high = compute(/*high=*/true);
      for (const unsigned lane : lanes_) results[lane] |= high[lane] << result_.bits;
    }
    if (result_.kind == Kind::Mask) {
      uint64_t mask = 0;
      for (const unsigned lane : lanes_) mask |= results[lane] << lane;
      wave_.write(destination_, 0, mask);
      if (operation_.sets_exec) wave_.write(wave_.exec_operand(), 0, mask);
      return;
    }
    fill_unused_bits(results);
    for (const unsigned lane : lanes_) wave_.write(destination_, lane, results[lane]);
    if (operation_.first_source == 2) wave_.write(instruction_.operands[1], 0, overflowed_);
  }

 private:
  // A value for each lane. Only those of the enabled lanes are set.
  using Column = std::array<uint64_t, kMaxLanes>;

  struct Source {
    Format format;
    double least_to_survive;
    Column bits;
  };

  // The lane whose first source `lane` reads under DPP, unless that lane is missing.
  std::optional<unsigned> source_lane(const LanePermutation& permutation, unsigned lane) const {
    const int source = permutation.source[lane];
    if (source < 0) return std::nullopt;
    const auto found = static_cast<unsigned>(source);
    if (permutation.reads_inactive || has_bit(wave_.exec(), found)) return found;
    return std::nullopt;
  }

  uint64_t enabled_lanes() const {
    // A result that is one scalar is computed once, whichever lanes are active.
    if (destination_.kind == Operand::Kind::Scc ||
        (destination_.kind != Operand::Kind::Vector && result_.kind != Kind::Mask)) {
      return 1;
    }
    if (!instruction_.permutation) return wave_.exec();
    const LanePermutation& permutation = *instruction_.permutation;
    uint64_t mask = 0;
    for (const unsigned lane : wave_.active_lanes()) {
      if (has_bit(permutation.row_mask, lane / 16) &&
          has_bit(permutation.bank_mask, lane / 4 % 4) &&
          (permutation.missing_reads_zero || source_lane(permutation, lane))) {
        mask |= uint64_t{1} << lane;
      }
    }
    return mask;
  }

  Operand indexed(Operand operand, size_t position) const {
    if (has_bit(wave_.indexed_operands, position) && operand.kind == Operand::Kind::Vector)
      operand.first += wave_.scalars[kM0] & 0xFF;
    return operand;
  }

  void fetch(const Operand& operand, size_t index, Source& source) const {
    if (operand.kind != Operand::Kind::Vector) {
      const uint64_t bits = wave_.read(operand, 0, source.format);
      const bool is_mask = source.format.kind == Kind::Mask;
      for (const unsigned lane : lanes_) source.bits[lane] = is_mask ? bits >> lane : bits;
    } else if (index == 0 && instruction_.permutation) {
      for (const unsigned lane : lanes_) {
        const std::optional<unsigned> from = source_lane(*instruction_.permutation, lane);
        source.bits[lane] = from ? wave_.read(operand, *from) : 0;
      }
    } else if (operand.count == 1) {
      const VectorRegister& words = wave_.vector(operand);
      for (const unsigned lane : lanes_) source.bits[lane] = words[lane];
    } else {
      for (const unsigned lane : lanes_) source.bits[lane] = wave_.read(operand, lane);
    }
  }

  // Takes the part of a source that the instruction asks for, and changes its sign.
  void modify(const Operand& operand, size_t index, bool high, Source& source) const {
    const Format& format = source.format;
    const auto change = [&](auto function) {
      for (const unsigned lane : lanes_) source.bits[lane] = function(source.bits[lane]);
    };
    if (const Field field = instruction_.source_fields[index]; field.bits < 32) {
      const Format part{operand.sign_extend ? Kind::Signed : Kind::Unsigned, field.bits};
      change([&](uint64_t bits) {
        return static_cast<uint64_t>(part.to_integer(bits >> field.shift));
      });
    }
    const unsigned selects = high ? instruction_.op_sel_hi.value_or(7) : instruction_.op_sel;
    if (operand.is_high_half || has_bit(selects, index)) {
      if (format.bits != 16 && !operation_.is_packed) not_simulated(instruction_);
      change([&](uint64_t bits) { return bits >> format.bits; });
    }
    const bool is_flipped = format.kind == Kind::Float &&
                            has_bit(high ? instruction_.neg_hi : instruction_.neg_lo, index);
    const uint64_t sign = uint64_t{1} << (format.bits - 1);
    if (operand.absolute) change([&](uint64_t bits) { return bits & ~sign; });
    if (operand.negate || is_flipped) change([&](uint64_t bits) { return bits ^ sign; });
  }

  // Each half is read and modified as in a packed instruction.
  void read_halves(const Operand& operand, size_t index, Source& source) const {
    // What a constant's high half holds depends on the encoding and on the generation.
    const bool selects_low_twice = !has_bit(instruction_.op_sel_hi.value_or(7), index);
    if (operand.negate || operand.absolute ||
        (operand.kind == Operand::Kind::Real && !selects_low_twice)) {
      not_simulated(instruction_);
    }
    source.format = {Kind::Float, 16};
    fetch(operand, index, source);
    Source high = source;
    modify(operand, index, /*high=*/false, source);
    modify(operand, index, /*high=*/true, high);
    for (const unsigned lane : lanes_)
      source.bits[lane] = (source.bits[lane] & 0xFFFF) | (high.bits[lane] << 16);
    source.format = {Kind::Halves, 32};
  }

  void read_source(size_t index, bool high, Source& source) const {
    const size_t place = (operation_.first_source + index) % instruction_.operands.size();
    const Operand operand = indexed(instruction_.operands[place], index);
    source.format = operation_.variant.format(place);
    if (operation_.is_mixed && has_bit(instruction_.op_sel_hi.value_or(0), index))
      source.format.bits = 16;
    source.least_to_survive = least_to_survive(wave_, source.format, Access::Read);
    if (source.format.kind == Kind::Halves) {
      read_halves(operand, index, source);
    } else {
      fetch(operand, index, source);
      modify(operand, index, high, source);
    }
  }

  Column compute(bool high) {
    static constexpr std::array kIntegers = {&LaneSources::a, &LaneSources::b, &LaneSources::c};
    static constexpr std::array kReals = {&LaneSources::x, &LaneSources::y, &LaneSources::z};
    const size_t count =
        operation_.accumulates ? 3 : instruction_.operands.size() - operation_.first_source;
    std::array<Source, 3> sources;  // NOLINT(*-member-init): to clear them would take too long
    for (size_t index = 0; index < count; ++index) read_source(index, high, sources.at(index));

    const double least = least_to_survive(wave_, result_, Access::Write);
    LaneSources values{.variant = &operation_.variant, .instruction = &instruction_};
    Column results;  // NOLINT(*-member-init): likewise
    for (const unsigned lane : lanes_) {
      values.lane = lane;
      for (size_t index = 0; index < count; ++index) {
        const auto& [format, least_source, bits] = sources[index];
        values.*kIntegers[index] = format.to_integer(bits[lane]);
        if (format.kind == Kind::Float)
          values.*kReals[index] = flushed(format.to_real(bits[lane]), least_source);
      }
      results[lane] =
          operation_.real_function ? real_result(values, least) : integer_result(values);
    }
    return results;
  }

  uint64_t real_result(const LaneSources& values, double least) const {
    double value = operation_.real_function(values) * instruction_.output_scale;
    if (instruction_.clamp) value = value > 0 ? std::min(value, 1.0) : 0;
    return result_.from_real(flushed(value, least));
  }

  uint64_t integer_result(const LaneSources& values) {
    const Int exact = operation_.integer_function(values);
    const Int nearest = std::clamp(exact, result_.least(), result_.greatest());
    if (nearest != exact) overflowed_ |= uint64_t{1} << values.lane;
    return static_cast<uint64_t>(instruction_.clamp ? nearest : exact) & low_bits(result_.bits);
  }

  // For a result that fills only a part of the destination.
  void fill_unused_bits(Column& results) const {
    Field field = instruction_.result_field;
    UnusedBits unused = instruction_.unused_bits;
    if (result_.bits == 16 && !operation_.is_packed && destination_.kind == Operand::Kind::Vector) {
      const bool high = operation_.writes_high_half || destination_.is_high_half ||
                        has_bit(instruction_.op_sel, instruction_.operands.size() - 1);
      if (high || operation_.is_mixed || wave_.processor.has(Processor::RegisterHalves)) {
        field = {high ? 16U : 0U, 16};
        unused = UnusedBits::Preserve;
      }
    }
    if (field.bits == 32) return;
    const Format part{unused == UnusedBits::SignExtend ? Kind::Signed : Kind::Unsigned, field.bits};
    for (const unsigned lane : lanes_) {
      const uint64_t kept = unused == UnusedBits::Preserve ? wave_.read(destination_, lane) : 0;
      results[lane] = (kept & ~(low_bits(field.bits) << field.shift)) |
                      (static_cast<uint64_t>(part.to_integer(results[lane])) << field.shift);
    }
  }

  const Operation& operation_;
  Wave& wave_;
  const Instruction& instruction_;
  const Format result_;
  const Operand destination_;
  const Lanes lanes_;
  uint64_t overflowed_ = 0;
};

void add_operation(InstructionTable& table, const Operation& operation) {
  table[operation.variant.mnemonic] = [=](Wave& wave, const Instruction& instruction) {
    Step(operation, wave, instruction).run();
  };
}

}  // namespace

// Both halves read before either writes.
void execute_pair(Wave& wave, const Instruction& instruction) {
  const Instruction& first = instruction.pair[0];
  const Instruction& second = instruction.pair[1];
  VectorRegister& destination = wave.vector(first.operands[0]);
  VectorRegister other = destination;
  (*first.semantics)(wave, first);
  std::swap(destination, other);
  (*second.semantics)(wave, second);
  destination = other;
}

void VectorRows::add(std::string_view row, std::string_view types, IntegerFunction function) {
  for (const Variant& variant : variants_of(row, types)) add_operation(table_, {variant, function});
}

void VectorRows::add(std::string_view row, std::string_view types, RealFunction function) {
  for (const Variant& variant : variants_of(row, types))
    add_operation(table_, {variant, nullptr, function});
}

void VectorRows::add_comparison(const std::string& name, std::string_view types,
                                IntegerFunction function, const std::string& sources) {
  const std::string rest = name + "_T mask " + sources;
  add("v_cmp_" + rest, types, function);
  add("v_cmpx_" + rest, types, function);
}

}  // namespace simulator
