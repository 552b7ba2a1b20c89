// The scalar unit's arithmetic.
#include <algorithm>

#include "simulator/bit_operations.h"
#include "simulator/wave.h"

namespace simulator {
namespace {

struct Sources {
  Int a = 0;
  Int b = 0;
  bool scc;
  unsigned width;  // Of `a`.
};

using S = const Sources&;
using Function = Int (*)(S);

// What an instruction leaves in the scalar condition code.
enum class Scc : uint8_t { Unchanged, NonZero, Overflow, EqualsFirst };

// How an instruction's operands are arranged.
enum class Shape : uint8_t {
  Plain,       // The result, then the sources.
  Accumulate,  // The result is the first source too.
  Compare,     // There are only sources.
};

class Rows {
 public:
  explicit Rows(InstructionTable& table) : table_(table) {}

  // See variants_of() for `row` and `types`.
  void add(std::string_view row, std::string_view types, Scc scc, Function function,
           Shape shape = Shape::Plain) {
    for (const Variant& variant : variants_of(row, types)) {
      table_[variant.mnemonic] = [=](Wave& wave, const Instruction& instruction) {
        const size_t first = shape == Shape::Plain ? 1 : 0;
        const auto source = [&](size_t index) -> Int {
          if (index >= instruction.operands.size()) return 0;
          const Format& format = variant.format(index);
          return format.to_integer(wave.read(instruction.operands[index], 0, format));
        };
        const Sources sources{source(first), source(first + 1), wave.scc,
                              variant.format(first).bits};
        const Int exact = function(sources);
        const Int result = variant.format(0).to_integer(static_cast<uint64_t>(exact));
        if (shape != Shape::Compare)
          wave.write(instruction.operands[0], 0, static_cast<uint64_t>(result));
        if (scc == Scc::NonZero) wave.scc = result != 0;
        if (scc == Scc::Overflow) wave.scc = result != exact;
        if (scc == Scc::EqualsFirst) wave.scc = result == sources.a && sources.a != sources.b;
      };
    }
  }

  void add_comparison(const std::string& name, Function function) {
    add("s_cmp_" + name + "_T", "i32 u32 u64", Scc::NonZero, function, Shape::Compare);
    add("s_cmpk_" + name + "_T T i16", "i32", Scc::NonZero, function, Shape::Compare);
    add("s_cmpk_" + name + "_T T u16", "u32", Scc::NonZero, function, Shape::Compare);
  }

  // Each also has a form that saves the execution mask, and combines its source with it.
  void add_logic(const std::string& name, Function function) {
    add("s_" + name + "_T", "b32 b64", Scc::NonZero, function);
    for (const Variant& variant : variants_of("s_" + name + "_saveexec_T", "b32 b64")) {
      table_[variant.mnemonic] = [=](Wave& wave, const Instruction& instruction) {
        const Format& format = variant.format(0);
        const Operand exec{
            .kind = Operand::Kind::Scalar, .first = kExec, .count = format.bits / 32};
        const uint64_t saved = wave.read(exec);
        const Int result =
            function({wave.read(instruction.operands[1], 0, format), saved, wave.scc, format.bits});
        wave.write(instruction.operands[0], 0, saved);
        wave.write(exec, 0, static_cast<uint64_t>(result));
        wave.scc = wave.read(exec) != 0;
      };
    }
  }

 private:
  InstructionTable& table_;
};

Int bit(S s, Int index) { return Int{1} << shift_count(index, s.width); }

// The second source holds the offset and, from bit 16, the width.
Int extract(S s, bool is_signed) {
  return extract_field(s.a, shift_count(s.b, s.width), static_cast<unsigned>(s.b >> 16) & 0x7F,
                       is_signed);
}

Int pack(Int low, Int high) { return (low & 0xFFFF) | ((high & 0xFFFF) << 16); }

void add_arithmetic(Rows& rows) {
  using enum Scc;
  rows.add("s_mov_T", "b32 b64", Unchanged, [](S s) { return s.a; });
  rows.add("s_movk_T T i16", "i32", Unchanged, [](S s) { return s.a; });
  rows.add("s_sext_i32_T i32 T", "i8 i16", Unchanged, [](S s) { return s.a; });
  rows.add("s_cselect_T", "b32 b64", Unchanged, [](S s) { return s.scc ? s.a : s.b; });
  rows.add(
      "s_cmov_T", "b32 b64", Unchanged, [](S s) { return s.scc ? s.b : s.a; }, Shape::Accumulate);
  rows.add("s_add_T", "u32 i32", Overflow, [](S s) { return s.a + s.b; });
  rows.add("s_sub_T", "u32 i32", Overflow, [](S s) { return s.a - s.b; });
  rows.add("s_add_T", "u64", Unchanged, [](S s) { return s.a + s.b; });
  rows.add("s_sub_T", "u64", Unchanged, [](S s) { return s.a - s.b; });
  rows.add("s_addc_T", "u32", Overflow, [](S s) { return s.a + s.b + s.scc; });
  rows.add("s_subb_T", "u32", Overflow, [](S s) { return s.a - s.b - s.scc; });
  rows.add("s_addk_T T i16", "i32", Overflow, [](S s) { return s.a + s.b; }, Shape::Accumulate);
  rows.add("s_mulk_T T i16", "i32", Unchanged, [](S s) { return s.a * s.b; }, Shape::Accumulate);
  rows.add("s_mul_T", "i32", Unchanged, [](S s) { return s.a * s.b; });
  rows.add("s_mul_T", "u64", Unchanged, [](S s) { return s.a * static_cast<int64_t>(s.b); });
  rows.add("s_mul_hi_T", "u32 i32", Unchanged, [](S s) { return (s.a * s.b) >> 32; });
  rows.add("s_min_T", "u32 i32", EqualsFirst, [](S s) { return std::min(s.a, s.b); });
  rows.add("s_max_T", "u32 i32", EqualsFirst, [](S s) { return std::max(s.a, s.b); });
  rows.add("s_abs_T", "i32", NonZero, [](S s) { return std::max(s.a, -s.a); });
  rows.add("s_lshl1_add_T", "u32", Overflow, [](S s) { return (s.a << 1) + s.b; });
  rows.add("s_lshl2_add_T", "u32", Overflow, [](S s) { return (s.a << 2) + s.b; });
  rows.add("s_lshl3_add_T", "u32", Overflow, [](S s) { return (s.a << 3) + s.b; });
  rows.add("s_lshl4_add_T", "u32", Overflow, [](S s) { return (s.a << 4) + s.b; });
}

void add_bit_operations(Rows& rows) {
  using enum Scc;
  rows.add_logic("and", [](S s) { return s.a & s.b; });
  rows.add_logic("or", [](S s) { return s.a | s.b; });
  rows.add_logic("xor", [](S s) { return s.a ^ s.b; });
  rows.add_logic("andn2", [](S s) { return s.a & ~s.b; });
  rows.add_logic("orn2", [](S s) { return s.a | ~s.b; });
  rows.add_logic("andn1", [](S s) { return ~s.a & s.b; });
  rows.add_logic("orn1", [](S s) { return ~s.a | s.b; });
  rows.add_logic("nand", [](S s) { return ~(s.a & s.b); });
  rows.add_logic("nor", [](S s) { return ~(s.a | s.b); });
  rows.add_logic("xnor", [](S s) { return ~(s.a ^ s.b); });
  rows.add("s_not_T", "b32 b64", NonZero, [](S s) { return ~s.a; });

  const Function shift_right = [](S s) { return s.a >> shift_count(s.b, s.width); };
  rows.add("s_lshl_T T T u32", "b32 b64", NonZero, [](S s) { return s.a * bit(s, s.b); });
  rows.add("s_lshr_T T T u32", "b32 b64", NonZero, shift_right);
  rows.add("s_ashr_T T T u32", "i32 i64", NonZero, shift_right);
  rows.add("s_bfe_T T T u32", "u32 u64", NonZero, [](S s) { return extract(s, false); });
  rows.add("s_bfe_T T T u32", "i32 i64", NonZero, [](S s) { return extract(s, true); });
  rows.add("s_bfm_T", "b32 b64", Unchanged, [](S s) { return (bit(s, s.a) - 1) * bit(s, s.b); });
  rows.add("s_brev_T", "b32 b64", Unchanged, [](S s) { return reverse_bits(s.a, s.width); });
  rows.add("s_bcnt1_i32_T i32 T", "b32 b64", NonZero, [](S s) { return count_ones(s.a); });
  rows.add("s_bcnt0_i32_T i32 T", "b32 b64", NonZero,
           [](S s) { return s.width - count_ones(s.a); });
  rows.add("s_ff1_i32_T i32 T", "b32 b64", Unchanged, [](S s) { return first_one(s.a); });
  const Function from_the_top = [](S s) { return first_unlike_sign(s.a, s.width); };
  rows.add("s_flbit_i32_T i32 T", "b32 b64 i64", Unchanged, from_the_top);
  rows.add("s_flbit_T", "i32", Unchanged, from_the_top);
  rows.add(
      "s_bitset0_T", "b32 b64", Unchanged, [](S s) { return s.a & ~bit(s, s.b); },
      Shape::Accumulate);
  rows.add(
      "s_bitset1_T", "b32 b64", Unchanged, [](S s) { return s.a | bit(s, s.b); },
      Shape::Accumulate);
  rows.add("s_pack_ll_T_b16", "b32", Unchanged, [](S s) { return pack(s.a, s.b); });
  rows.add("s_pack_lh_T_b16", "b32", Unchanged, [](S s) { return pack(s.a, s.b >> 16); });
  rows.add("s_pack_hl_T_b16", "b32", Unchanged, [](S s) { return pack(s.a >> 16, s.b); });
  rows.add("s_pack_hh_T_b16", "b32", Unchanged, [](S s) { return pack(s.a >> 16, s.b >> 16); });
}

void add_comparisons(Rows& rows) {
  rows.add_comparison("eq", [](S s) -> Int { return s.a == s.b; });
  rows.add_comparison("lg", [](S s) -> Int { return s.a != s.b; });
  rows.add_comparison("lt", [](S s) -> Int { return s.a < s.b; });
  rows.add_comparison("le", [](S s) -> Int { return s.a <= s.b; });
  rows.add_comparison("gt", [](S s) -> Int { return s.a > s.b; });
  rows.add_comparison("ge", [](S s) -> Int { return s.a >= s.b; });
  rows.add(
      "s_bitcmp0_T", "b32 b64", Scc::NonZero, [](S s) { return ~s.a & bit(s, s.b); },
      Shape::Compare);
  rows.add(
      "s_bitcmp1_T", "b32 b64", Scc::NonZero, [](S s) { return s.a & bit(s, s.b); },
      Shape::Compare);
}

}  // namespace

void add_scalar_instructions(InstructionTable& table) {
  Rows rows(table);
  add_arithmetic(rows);
  add_bit_operations(rows);
  add_comparisons(rows);
}

}  // namespace simulator
