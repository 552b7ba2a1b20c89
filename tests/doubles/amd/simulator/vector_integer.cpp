// The vector unit's integer instructions.
#include <algorithm>

#include "simulator/bit_operations.h"
#include "simulator/vector_unit.h"

namespace simulator {
namespace {

using S = const LaneSources&;

// These shifts are "reversed": the count comes first.
unsigned count_of(S s) { return shift_count(s.a, s.variant->format(0).bits); }
Int shift_left(S s) { return s.b << count_of(s); }
Int shift_right(S s) { return s.b >> count_of(s); }

Int sum(S s) { return s.a + s.b + s.c; }
Int difference(S s) { return s.a - s.b - s.c; }
Int reversed_difference(S s) { return s.b - s.a - s.c; }
Int multiply_add(S s) { return (s.a * s.b) + s.c; }
Int high_product(S s) { return (s.a * s.b) >> 32; }
Int least(S s) { return std::min(s.a, s.b); }
Int greatest(S s) { return std::max(s.a, s.b); }

Int extract(S s) {
  return extract_field(s.a, shift_count(s.b), shift_count(s.c),
                       s.variant->format(0).kind == Format::Kind::Signed);
}

// Each byte of the third source picks a byte of the other two, a sign, or a constant.
Int permute_bytes(S s) {
  const Int bytes = (s.a << 32) | s.b;
  Int result = 0;
  for (unsigned place = 0; place < 32; place += 8) {
    const auto choice = static_cast<unsigned>(s.c >> place) & 0xFF;
    Int byte = choice == 12 ? 0 : 0xFF;
    if (choice < 8) {
      byte = (bytes >> (8 * choice)) & 0xFF;
    } else if (choice < 12) {
      byte = ((bytes >> ((16 * (choice - 8)) + 15)) & 1) * 0xFF;
    }
    result |= byte << place;
  }
  return result;
}

template <unsigned Bits>
Int dot_product(S s) {
  const bool is_signed = s.variant->format(0).kind == Format::Kind::Signed;
  Int result = s.c;
  for (unsigned place = 0; place < 32; place += Bits)
    result +=
        extract_field(s.a, place, Bits, is_signed) * extract_field(s.b, place, Bits, is_signed);
  return result;
}

// neg_lo has a bit for each source whose parts are signed.
template <unsigned Bits>
Int mixed_dot_product(S s) {
  const auto part = [&](Int source, size_t index, unsigned place) {
    return extract_field(source, place, Bits, has_bit(s.instruction->neg_lo, index));
  };
  Int result = s.c;
  for (unsigned place = 0; place < 32; place += Bits)
    result += part(s.a, 0, place) * part(s.b, 1, place);
  return result;
}

Int sum_of_byte_distances(S s) {
  Int result = s.c;
  for (unsigned place = 0; place < 32; place += 8) {
    const Int distance = ((s.a >> place) & 0xFF) - ((s.b >> place) & 0xFF);
    result += std::max(distance, -distance);
  }
  return result;
}

void add_arithmetic(VectorRows& rows) {
  constexpr std::string_view kAll = "u16 i16 u32 i32";
  constexpr std::string_view kShort = "u16 i16";
  rows.add("v_add_T", kAll, sum);
  rows.add("v_add3_T", "u32", sum);
  rows.add("v_add_co_T T carry T", "u32", sum);
  rows.add("v_addc_co_T T carry T T mask", "u32", sum);
  rows.add("v_sub_T", kAll, difference);
  rows.add("v_sub_co_T T carry T", "u32", difference);
  rows.add("v_subb_co_T T carry T T mask", "u32", difference);
  rows.add("v_subrev_T", "u16 u32", reversed_difference);
  rows.add("v_subrev_co_T T carry T", "u32", reversed_difference);
  rows.add("v_subbrev_co_T T carry T T mask", "u32", reversed_difference);
  rows.add("v_sad_T", "u32", [](S s) { return greatest(s) - least(s) + s.c; });
  rows.add("v_sad_u8", "u32", sum_of_byte_distances);

  rows.add("v_mul_lo_T", "u16 u32", multiply_add);
  rows.add("v_mul_T_u24 T u24", "u32", multiply_add);
  rows.add("v_mul_T_i24 T i24", "i32", multiply_add);
  rows.add("v_mul_hi_T", "u32 i32", high_product);
  rows.add("v_mul_hi_T_u24 T u24", "u32", high_product);
  rows.add("v_mul_hi_T_i24 T i24", "i32", high_product);
  rows.add("v_mad_T", kShort, multiply_add);
  rows.add("v_mad_legacy_T", kShort, multiply_add);
  rows.add("v_mad_u32_T u32 T T u32", "u16 u24", multiply_add);
  rows.add("v_mad_i32_T i32 T T i32", "i16 i24", multiply_add);
  rows.add("v_mad_T_u32 T carry u32 u32 T", "u64", multiply_add);
  rows.add("v_mad_T_i32 T carry i32 i32 T", "i64", multiply_add);
  rows.add("v_dot2_T_u16", "u32", dot_product<16>);
  rows.add("v_dot2_T_i16", "i32", dot_product<16>);
  rows.add("v_dot4_T_u8", "u32", dot_product<8>);
  rows.add("v_dot4_T_i8", "i32", dot_product<8>);
  rows.add("v_dot4c_T_i8", "i32", dot_product<8>);
  rows.add("v_dot4_T_iu8", "i32", mixed_dot_product<8>);

  rows.add("v_min_T", kAll, least);
  rows.add("v_max_T", kAll, greatest);
  rows.add("v_min3_T", kAll, [](S s) { return std::min(least(s), s.c); });
  rows.add("v_max3_T", kAll, [](S s) { return std::max(greatest(s), s.c); });
  rows.add("v_minmax_T", "u32 i32", [](S s) { return std::max(least(s), s.c); });
  rows.add("v_maxmin_T", "u32 i32", [](S s) { return std::min(greatest(s), s.c); });
  rows.add("v_med3_T", kAll, [](S s) { return std::clamp(s.c, least(s), greatest(s)); });

  rows.add("v_pk_add_T", kShort, sum);
  rows.add("v_pk_sub_T", kShort, difference);
  rows.add("v_pk_mul_lo_T", "u16", multiply_add);
  rows.add("v_pk_mad_T", kShort, multiply_add);
  rows.add("v_pk_min_T", kShort, least);
  rows.add("v_pk_max_T", kShort, greatest);
  rows.add("v_cvt_i32_T i32 T", "i16", [](S s) { return s.a; });
  rows.add("v_cvt_u32_T u32 T", "u16", [](S s) { return s.a; });
  rows.add("v_cvt_pk_T_u32 b32 u32", "u16",
           [](S s) { return std::min<Int>(s.a, 0xFFFF) | (std::min<Int>(s.b, 0xFFFF) << 16); });
  rows.add("v_cvt_pk_T_i32 b32 i32", "i16", [](S s) {
    const auto narrow = [](Int value) { return std::clamp<Int>(value, -0x8000, 0x7FFF) & 0xFFFF; };
    return narrow(s.a) | (narrow(s.b) << 16);
  });
}

void add_bit_operations(VectorRows& rows) {
  rows.add("v_mov_T", "b16 b32 b64", [](S s) { return s.a; });
  rows.add("v_cndmask_T T T T mask", "b16 b32", [](S s) { return s.c != 0 ? s.b : s.a; });
  rows.add("v_not_T", "b16 b32", [](S s) { return ~s.a; });
  rows.add("v_and_T", "b16 b32", [](S s) { return s.a & s.b; });
  rows.add("v_or_T", "b16 b32", [](S s) { return s.a | s.b; });
  rows.add("v_or3_T", "b32", [](S s) { return s.a | s.b | s.c; });
  rows.add("v_xor_T", "b16 b32", [](S s) { return s.a ^ s.b; });
  rows.add("v_xor3_T", "b32", [](S s) { return s.a ^ s.b ^ s.c; });
  rows.add("v_xnor_T", "b32", [](S s) { return ~(s.a ^ s.b); });
  rows.add("v_and_or_T", "b32", [](S s) { return (s.a & s.b) | s.c; });
  rows.add("v_xad_T", "u32", [](S s) { return (s.a ^ s.b) + s.c; });

  rows.add("v_lshlrev_T", "b16 b32 b64", shift_left);
  rows.add("v_lshrrev_T", "b16 b32 b64", shift_right);
  rows.add("v_ashrrev_T", "i16 i32 i64", shift_right);
  rows.add("v_pk_lshlrev_T", "b16", shift_left);
  rows.add("v_pk_lshrrev_T", "b16", shift_right);
  rows.add("v_pk_ashrrev_T", "i16", shift_right);
  rows.add("v_lshl_add_T", "u32", [](S s) { return (s.a << shift_count(s.b)) + s.c; });
  rows.add("v_lshl_add_T T T u32 T", "u64", [](S s) { return (s.a << (s.b & 7)) + s.c; });
  rows.add("v_add_lshl_T", "u32", [](S s) { return (s.a + s.b) << shift_count(s.c); });
  rows.add("v_lshl_or_T", "b32", [](S s) { return (s.a << shift_count(s.b)) | s.c; });
  rows.add("v_alignbit_T", "b32", [](S s) { return ((s.a << 32) | s.b) >> shift_count(s.c); });
  rows.add("v_alignbyte_T", "b32", [](S s) { return ((s.a << 32) | s.b) >> (8 * (s.c & 3)); });

  rows.add("v_bfe_T", "u32 i32", extract);
  rows.add("v_bfi_T", "b32", [](S s) { return (s.a & s.b) | (~s.a & s.c); });
  rows.add("v_bfm_T", "b32",
           [](S s) { return Int{low_bits(shift_count(s.a))} << shift_count(s.b); });
  rows.add("v_bfrev_T", "b32", [](S s) { return reverse_bits(s.a, 32); });
  rows.add("v_perm_T", "b32", permute_bytes);
  rows.add("v_bcnt_u32_T", "b32", [](S s) { return count_ones(s.a) + s.b; });
  rows.add("v_ffbl_T", "b32", [](S s) { return first_one(s.a); });
  rows.add("v_ffbh_T", "u32 i32", [](S s) { return first_unlike_sign(s.a, 32); });
  rows.add("v_mbcnt_lo_u32_T", "b32", [](S s) { return count_ones(s.a & low_bits(s.lane)) + s.b; });
  rows.add("v_mbcnt_hi_u32_T", "b32",
           [](S s) { return count_ones((s.a << 32) & low_bits(s.lane)) + s.b; });
}

void add_comparisons(VectorRows& rows) {
  constexpr std::string_view kAll = "u16 i16 u32 i32 u64 i64";
  rows.add_comparison("eq", kAll, [](S s) -> Int { return s.a == s.b; });
  rows.add_comparison("ne", kAll, [](S s) -> Int { return s.a != s.b; });
  rows.add_comparison("lt", kAll, [](S s) -> Int { return s.a < s.b; });
  rows.add_comparison("le", kAll, [](S s) -> Int { return s.a <= s.b; });
  rows.add_comparison("gt", kAll, [](S s) -> Int { return s.a > s.b; });
  rows.add_comparison("ge", kAll, [](S s) -> Int { return s.a >= s.b; });
}

}  // namespace

void add_integer_instructions(InstructionTable& table) {
  VectorRows rows(table);
  add_arithmetic(rows);
  add_bit_operations(rows);
  add_comparisons(rows);
}

}  // namespace simulator
