// The vector unit's floating-point instructions. Where the hardware approximates, as in v_rcp_f32
// and v_sin_f32, these give the nearest value, so a last bit may differ from a real GPU's.
#include <llvm/ADT/APInt.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "simulator/vector_unit.h"

namespace simulator {
namespace {

using S = const LaneSources&;

constexpr std::string_view kAll = "f16 f32 f64";
constexpr std::string_view kNarrow = "f16 f32";
constexpr Format kHalf{Format::Kind::Float, 16};

// These ignore a NaN, and put -0 below +0.
double lesser(double x, double y) { return x == y && std::signbit(y) ? y : std::fmin(x, y); }
double greater(double x, double y) { return -lesser(-x, -y); }

double sum(S s) { return s.x + s.y; }
double product(S s) { return s.x * s.y; }
double least(S s) { return lesser(s.x, s.y); }
double greatest(S s) { return greater(s.x, s.y); }
double first(S s) { return s.x; }

double median(S s) {
  if (std::isnan(s.x) || std::isnan(s.y) || std::isnan(s.z)) return lesser(least(s), s.z);
  return greater(least(s), lesser(greatest(s), s.z));
}

// A sum, product, quotient or root is still right after a second rounding from a double. This is
// not.
double fused_multiply_add(S s) {
  if (s.variant->format(1).bits != 32) return std::fma(s.x, s.y, s.z);
  return std::fma(static_cast<float>(s.x), static_cast<float>(s.y), static_cast<float>(s.z));
}

double multiply_then_add(S s) {
  const Format& format = s.variant->format(0);
  return format.to_real(format.from_real(s.x * s.y)) + s.z;
}

// The result stays below 1.
double fraction(S s) {
  const Format& format = s.variant->format(0);
  const double below_one = format.to_real(format.from_real(1) - 1);
  return std::min(s.x - std::floor(s.x), below_one);
}

// The argument is in turns.
double radians(S s) { return 2 * std::numbers::pi * std::remainder(s.x, 1.0); }

// The first kFractionBits bits of 2/pi, by Machin's formula: pi/4 = 4 atan(1/5) - atan(1/239).
constexpr unsigned kFractionBits = 1280;
llvm::APInt two_over_pi() {
  const auto power_of_two = [](unsigned bit) {
    return llvm::APInt::getOneBitSet(3 * kFractionBits, bit);
  };
  const auto arctangent_of_inverse = [&](uint64_t x) {
    llvm::APInt sum(3 * kFractionBits, 0);
    llvm::APInt power = power_of_two(kFractionBits).udiv(x);
    for (uint64_t n = 1; !power.isZero(); n += 2, power = power.udiv(x * x))
      sum += n % 4 == 1 ? power.udiv(n) : -power.udiv(n);
    return sum;
  };
  return power_of_two((2 * kFractionBits) - 1)
      .udiv((arctangent_of_inverse(5) * 4) - arctangent_of_inverse(239));
}

// To reduce a large angle, a library multiplies it by those 53-bit pieces of 2/pi that matter at
// its size. The second source says which piece.
double piece_of_two_over_pi(S s) {
  static const auto* const bits = new llvm::APInt(two_over_pi());
  const auto exponent = static_cast<int>((s.a >> 52) & 0x7FF);
  const int skipped = (53 * static_cast<int>(s.b & 31)) + std::max(exponent - 1077, 0);
  const llvm::APInt rest =
      bits->trunc(kFractionBits).shl(std::min(static_cast<unsigned>(skipped), kFractionBits));
  const auto piece = static_cast<double>(rest.extractBitsAsZExtValue(53, kFractionBits - 53));
  return std::ldexp(piece, -53 - skipped + (exponent >= 1968 ? 128 : 0));
}

double dot_product_of_halves(S s) {
  const auto half = [](Int pair, unsigned shift) {
    return kHalf.to_real(static_cast<uint64_t>(pair >> shift));
  };
  return (half(s.a, 0) * half(s.b, 0)) + (half(s.a, 16) * half(s.b, 16)) + s.z;
}

double mantissa(S s) {
  int ignored = 0;
  return std::frexp(s.x, &ignored);
}

Int exponent(S s) { return std::isfinite(s.x) && s.x != 0 ? std::ilogb(s.x) + 1 : 0; }

// Toward zero, and into the range of the result.
Int to_integer(double value, S s) {
  const Format& format = s.variant->format(0);
  if (std::isnan(value)) return 0;
  return static_cast<Int>(std::clamp(value, static_cast<double>(format.least()),
                                     static_cast<double>(format.greatest())));
}

template <unsigned Byte>
double from_byte(S s) {
  return static_cast<double>((s.a >> (8 * Byte)) & 0xFF);
}

Int half_toward_zero(double value) {
  const uint64_t nearest = kHalf.from_real(value);
  return std::abs(kHalf.to_real(nearest)) > std::abs(value) ? nearest - 1 : nearest;
}

// The second source has a bit for each class: two kinds of NaN, then -infinity up to +infinity.
// It goes by the bits, which are not flushed, and in which a signalling NaN is still that.
Int is_in_class(S s) {
  const Format& format = s.variant->format(1);
  const double value = format.to_real(static_cast<uint64_t>(s.a));
  if (std::isnan(value)) {
    const uint64_t quiet_bit = format.from_real(format.least_normal()) >> 1;
    return (s.b >> ((s.a & quiet_bit) != 0 ? 1 : 0)) & 1;
  }
  const double size = std::abs(value);
  const int rank = (size > 0) + (size >= format.least_normal()) + std::isinf(size);
  return (s.b >> (std::signbit(value) ? 5 - rank : 6 + rank)) & 1;
}

void add_arithmetic(VectorRows& rows) {
  rows.add("v_add_T", kAll, sum);
  rows.add("v_sub_T", kNarrow, [](S s) { return s.x - s.y; });
  rows.add("v_subrev_T", kNarrow, [](S s) { return s.y - s.x; });
  rows.add("v_mul_T", kAll, product);
  rows.add("v_fma_T", kAll, fused_multiply_add);
  rows.add("v_fmac_T", kAll, fused_multiply_add);
  rows.add("v_fmaak_T", kNarrow, fused_multiply_add);
  rows.add("v_fmamk_T", kNarrow, fused_multiply_add);
  rows.add("v_fma_mix_T", "f32", fused_multiply_add);
  rows.add("v_fma_mixlo_T T f32", "f16", fused_multiply_add);
  rows.add("v_fma_mixhi_T T f32", "f16", fused_multiply_add);
  for (const char* row : {"v_mad_T", "v_mad_legacy_f16 f16", "v_mac_T", "v_madak_T", "v_madmk_T"})
    rows.add(row, kNarrow, multiply_then_add);
  rows.add("v_min_T", kAll, least);
  rows.add("v_max_T", kAll, greatest);
  rows.add("v_min3_T", kNarrow, [](S s) { return lesser(least(s), s.z); });
  rows.add("v_max3_T", kNarrow, [](S s) { return greater(greatest(s), s.z); });
  rows.add("v_med3_T", kNarrow, median);
  rows.add("v_minmax_T", kNarrow, [](S s) { return greater(least(s), s.z); });
  rows.add("v_maxmin_T", kNarrow, [](S s) { return lesser(greatest(s), s.z); });
  rows.add("v_minimum_T", kAll, [](S s) { return std::isunordered(s.x, s.y) ? NAN : least(s); });
  rows.add("v_maximum_T", kAll, [](S s) { return std::isunordered(s.x, s.y) ? NAN : greatest(s); });

  rows.add("v_pk_add_T", kNarrow, sum);
  rows.add("v_pk_mul_T", kNarrow, product);
  rows.add("v_pk_fma_T", kNarrow, fused_multiply_add);
  rows.add("v_pk_fmac_T", "f16", fused_multiply_add);
  rows.add("v_pk_min_T", "f16", least);
  rows.add("v_pk_max_T", "f16", greatest);
  rows.add("v_dot2_T_f16 T halves halves T", "f32", dot_product_of_halves);
  rows.add("v_dot2c_T_f16 T halves halves T", "f32", dot_product_of_halves);

  // Compilers emit these three only together, around Newton's method, for a quotient that is
  // correctly rounded. The scaling guards the steps between, so here the last gives the quotient.
  rows.add("v_div_scale_T T carry T", kAll, first);
  rows.add("v_div_fmas_T", kAll, fused_multiply_add);
  rows.add("v_div_fixup_T", kAll, [](S s) { return s.z / s.y; });
}

void add_functions(VectorRows& rows) {
  rows.add("v_rcp_T", kAll, [](S s) { return 1 / s.x; });
  rows.add("v_rcp_iflag_T", "f32", [](S s) { return 1 / s.x; });
  rows.add("v_sqrt_T", kAll, [](S s) { return std::sqrt(s.x); });
  rows.add("v_rsq_T", kAll, [](S s) { return 1 / std::sqrt(s.x); });
  rows.add("v_exp_T", kNarrow, [](S s) { return std::exp2(s.x); });
  rows.add("v_log_T", kNarrow, [](S s) { return std::log2(s.x); });
  rows.add("v_sin_T", kNarrow, [](S s) { return std::sin(radians(s)); });
  rows.add("v_cos_T", kNarrow, [](S s) { return std::cos(radians(s)); });
  rows.add("v_trig_preop_T T b64 b32", "f64", piece_of_two_over_pi);
  rows.add("v_floor_T", kAll, [](S s) { return std::floor(s.x); });
  rows.add("v_ceil_T", kAll, [](S s) { return std::ceil(s.x); });
  rows.add("v_trunc_T", kAll, [](S s) { return std::trunc(s.x); });
  rows.add("v_rndne_T", kAll, [](S s) { return std::nearbyint(s.x); });
  rows.add("v_fract_T", kAll, fraction);
  const RealFunction scale = [](S s) { return std::ldexp(s.x, static_cast<int>(s.b)); };
  rows.add("v_ldexp_T T T i32", "f32 f64", scale);
  rows.add("v_ldexp_T T T i16", "f16", scale);
  rows.add("v_frexp_mant_T", kAll, mantissa);
  rows.add("v_frexp_exp_i32_T i32 T", "f32 f64", exponent);
  rows.add("v_frexp_exp_i16_T i16 T", "f16", exponent);
}

void add_conversions(VectorRows& rows) {
  const RealFunction from_integer = [](S s) { return static_cast<double>(s.a); };
  const IntegerFunction truncate = [](S s) { return to_integer(s.x, s); };
  rows.add("v_cvt_f32_T f32 T", "f16 f64", first);
  rows.add("v_cvt_T_f32 T f32", "f16 f64", first);
  rows.add("v_cvt_hi_T_f16 T halves", "f32",
           [](S s) { return kHalf.to_real(static_cast<uint64_t>(s.a >> 16)); });
  rows.add("v_cvt_f16_T f16 T", "i16 u16", from_integer);
  rows.add("v_cvt_f32_T f32 T", "i32 u32", from_integer);
  rows.add("v_cvt_f64_T f64 T", "i32 u32", from_integer);
  rows.add("v_cvt_T_f16 T f16", "i16 u16", truncate);
  rows.add("v_cvt_T_f32 T f32", "i32 u32", truncate);
  rows.add("v_cvt_T_f64 T f64", "i32 u32", truncate);
  rows.add("v_cvt_flr_T_f32 T f32", "i32", [](S s) { return to_integer(std::floor(s.x), s); });
  rows.add("v_cvt_rpi_T_f32 T f32", "i32",
           [](S s) { return to_integer(std::floor(s.x + 0.5), s); });
  rows.add("v_cvt_T_ubyte0 T u32", "f32", from_byte<0>);
  rows.add("v_cvt_T_ubyte1 T u32", "f32", from_byte<1>);
  rows.add("v_cvt_T_ubyte2 T u32", "f32", from_byte<2>);
  rows.add("v_cvt_T_ubyte3 T u32", "f32", from_byte<3>);
  rows.add("v_cvt_pkrtz_f16_T b32 T", "f32",
           [](S s) { return half_toward_zero(s.x) | (half_toward_zero(s.y) << 16); });
  rows.add("v_pack_b32_T b32 T", "f16", [](S s) { return s.a | (s.b << 16); });
}

void add_comparisons(VectorRows& rows) {
  rows.add_comparison("eq", kAll, [](S s) -> Int { return s.x == s.y; });
  rows.add_comparison("lt", kAll, [](S s) -> Int { return s.x < s.y; });
  rows.add_comparison("le", kAll, [](S s) -> Int { return s.x <= s.y; });
  rows.add_comparison("gt", kAll, [](S s) -> Int { return s.x > s.y; });
  rows.add_comparison("ge", kAll, [](S s) -> Int { return s.x >= s.y; });
  rows.add_comparison("lg", kAll, [](S s) -> Int { return std::islessgreater(s.x, s.y); });
  rows.add_comparison("neq", kAll, [](S s) -> Int { return s.x != s.y; });
  rows.add_comparison("nlt", kAll, [](S s) -> Int { return !(s.x < s.y); });
  rows.add_comparison("nle", kAll, [](S s) -> Int { return !(s.x <= s.y); });
  rows.add_comparison("ngt", kAll, [](S s) -> Int { return !(s.x > s.y); });
  rows.add_comparison("nge", kAll, [](S s) -> Int { return !(s.x >= s.y); });
  rows.add_comparison("nlg", kAll, [](S s) -> Int { return !std::islessgreater(s.x, s.y); });
  rows.add_comparison("o", kAll, [](S s) -> Int { return !std::isunordered(s.x, s.y); });
  rows.add_comparison("u", kAll, [](S s) -> Int { return std::isunordered(s.x, s.y); });
  rows.add_comparison("class", "f16", is_in_class, "T b16");
  rows.add_comparison("class", "f32 f64", is_in_class, "T b32");
}

}  // namespace

void add_float_instructions(InstructionTable& table) {
  VectorRows rows(table);
  add_arithmetic(rows);
  add_functions(rows);
  add_conversions(rows);
  add_comparisons(rows);
}

}  // namespace simulator
