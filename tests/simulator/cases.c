/* Small computations, built both for each simulated GPU and for the host. What the CPU computes is
 * what the simulated GPU must. */
#include "cases.h"

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;
typedef u16 u16x2 __attribute__((ext_vector_type(2)));
typedef i16 i16x2 __attribute__((ext_vector_type(2)));
typedef f16 f16x2 __attribute__((ext_vector_type(2)));
typedef f32 f32x2 __attribute__((ext_vector_type(2)));
typedef u32 u32x16 __attribute__((ext_vector_type(16)));

#define AS(type, from, value) \
  (((union {                  \
     from in;                 \
     type out;                \
   }){.in = (value)})         \
       .out)
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define CLAMP(x, low, high) MIN(MAX(x, low), high)

/* The bits of a NaN differ between processors. */
static u64 of_f16(f16 x) { return x != x ? 1 : AS(u16, f16, x); }
static u64 of_f32(f32 x) { return x != x ? 1 : AS(u32, f32, x); }
static u64 of_f64(f64 x) { return x != x ? 1 : AS(u64, f64, x); }
static u64 of_f16x2(f16x2 x) { return of_f16(x.x) | of_f16(x.y) << 16; }
static u64 of_f32x2(f32x2 x) { return of_f32(x.x) | of_f32(x.y) << 32; }

/* Which zero is the lesser, and what a signalling NaN gives, differ too. */
#define PLAIN(x) ((x) == (x) && (x) != 0 ? (x) : 1)

__attribute__((noinline)) static u32 ackermann(u32 m, u32 n) {
  return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}

static u32 collatz_steps(u32 n) {
  u32 steps = 0;
  for (; n > 1 && steps < 50; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  return steps;
}

/* Its pointer is flat, and here means scratch memory. */
__attribute__((noinline)) static void fill(volatile u8* bytes, u64 seed) {
  for (u32 i = 0; i < 16; ++i) bytes[i] = (u8)(seed >> (4 * i));
}

static u64 through_scratch(u64 seed, u32 index) {
  volatile union {
    u8 bytes[16];
    i16 shorts[8];
    u64 longs[2];
  } local;
  fill(local.bytes, seed);
  local.shorts[index / 32 % 8] = (i16)index;
  return (u64)(i8)local.bytes[index % 16] + (u64)local.shorts[index % 8] + local.longs[index % 2];
}

/* clang 22 makes each of these accesses with one instruction, though it straddles words. */
static u64 unaligned_in_scratch(u64 seed, u32 written, u32 read) {
  typedef u32 loose_u32 __attribute__((aligned(1), may_alias));
  typedef u64 loose_u64 __attribute__((aligned(1), may_alias));
  volatile u8 bytes[16];
  for (u32 i = 0; i < 16; ++i) bytes[i] = (u8)(seed >> (4 * i));
  *(volatile loose_u32*)(bytes + written % 12) = written;
  return *(volatile loose_u64*)(bytes + read % 8) + bytes[read / 8 % 16];
}

static u32 indexed_registers(u32 seed, u32 written, u32 read) {
  u32x16 values;
  for (u32 i = 0; i < 16; ++i) values[i] = seed * (i + 1);
  values[written % 16] = 7;
  return values[read % 16] + values[3];
}

/* Without optimisation, clang 22 copies only half of each word of this builtin's argument on gfx11.
 */
static u64 swap_bytes(u64 x) {
  return (u64)__builtin_bswap32((u32)x) << 32 | __builtin_bswap32((u32)(x >> 32));
}

static u32 twice(u32 x) { return 2 * x; }
static u32 square(u32 x) { return x * x; }
static u32 (*const volatile functions[])(u32) = {twice, square};

#define INTEGER_CASES(X, T, U, bits)                                                          \
  X(add_##T, T, (U)((U)a + (U)b + (U)c))                                                      \
  X(sub_##T, T, (U)((U)a - (U)b) ^ (U)(100 - (U)c))                                           \
  X(multiply_##T, T, (U)(1U * (U)a * (U)b + (U)c))                                            \
  X(divide_##T, T, b == 0 || b == (T) - 1 ? 0 : (U)(a / b) + 3U * (U)(a % b))                 \
  X(divide_by_7_##T, T, a / 7)                                                                \
  X(logic_##T, T, (T)(((a & b) | (~a & c)) ^ ~(b | c) ^ (a | ~c)))                            \
  X(shift_##T, T, (U)(1U * (U)a << (U)b % bits) ^ (U)(c >> (U)b % bits))                      \
  X(rotate_##T, T, __builtin_rotateleft##bits(a, b))                                          \
  X(field_##T, T, (T)(1U * (U)a << 2) >> (bits - 5))                                          \
  X(extremes_##T, T, (U)MIN(MIN(a, b), c) + 3U * (U)MAX(MAX(a, b), c))                        \
  X(clamp_##T, T, CLAMP(a, (T)3, (T)100))                                                     \
  X(compare_##T, T, (a < b) + 2 * (a <= c) + 4 * (b == c) + 8 * (a > (T) - 2))                \
  X(overflow_##T, T, __builtin_add_overflow(a, b, &a) + 2 * __builtin_mul_overflow(b, c, &b)) \
  X(to_f32_##T, T, of_f32(a))                                                                 \
  X(to_f64_##T, T, of_f64(a))

/* Zero is added to a product, since clang 22 can lose the sign of one that is zero. */
#define FLOAT_CASES(X, T, suffix)                                                              \
  X(add_##T, T, of_##T((T)(a + b) - c))                                                        \
  X(multiply_##T, T, of_##T((T)(-a * __builtin_fabs##suffix(b)) + (T)0))                       \
  X(divide_##T, T, of_##T(a / b))                                                              \
  X(constants_##T, T, of_##T((T)((T)(a * (T)0.5) + (T)100) * (T) - 4))                         \
  X(compare_##T, T, (a < b) + 2 * (a >= c) + 4 * (b == c) + 8 * !(a > b) + 16 * (a != c))      \
  X(classify_##T, T, __builtin_fpclassify(0, 1, 2, 3, 4, a) + 8 * !__builtin_isfinite(b))      \
  X(extremes_##T, T,                                                                           \
    of_##T(__builtin_fmax##suffix(__builtin_fmin##suffix(PLAIN(a), PLAIN(b)), PLAIN(c))))      \
  X(floor_##T, T, of_##T(__builtin_floor##suffix(a)) ^ of_##T(__builtin_ceil##suffix(b)) << 1) \
  X(round_##T, T, of_##T(__builtin_rint##suffix(a)) ^ of_##T(__builtin_trunc##suffix(b)) << 1) \
  X(root_##T, T, of_##T(__builtin_sqrt##suffix(a)))                                            \
  X(sign_##T, T, of_##T(__builtin_copysign##suffix(a, b)))                                     \
  X(to_i32_##T, T, a > -2e9 && a < 2e9 ? (i32)a : 0)                                           \
  X(to_u64_##T, T, a > 0 && a < 1e19 ? (u64)a : 0)                                             \
  X(to_f32_##T, T, of_f32(a))                                                                  \
  X(to_f64_##T, T, of_f64(a))

/* Each is a name, the type of a, b and c, and an expression. */
#define CASES(X)                                                                               \
  INTEGER_CASES(X, i8, u8, 8)                                                                  \
  INTEGER_CASES(X, u16, u16, 16)                                                               \
  INTEGER_CASES(X, i16, u16, 16)                                                               \
  INTEGER_CASES(X, u32, u32, 32)                                                               \
  INTEGER_CASES(X, i32, u32, 32)                                                               \
  INTEGER_CASES(X, u64, u64, 64)                                                               \
  INTEGER_CASES(X, i64, u64, 64)                                                               \
  FLOAT_CASES(X, f16, f16)                                                                     \
  FLOAT_CASES(X, f32, f)                                                                       \
  FLOAT_CASES(X, f64, )                                                                        \
  X(fused_f32, f32, of_f32(__builtin_fmaf(a, b, c)))                                           \
  X(fused_f64, f64, of_f64(__builtin_fma(a, -b, c)))                                           \
  X(fused_mixed, f16, of_f32(__builtin_fmaf(a, b, c)))                                         \
  X(to_f16, f32, of_f16(a))                                                                    \
  X(high_product, i32, (u64)((i64)a * b >> 32) ^ (u64)(u32)a * (u32)c)                         \
  X(products_of_24, i32, (a & 0xFFFFFFU) * (b & 0xFFFFFFU) + (u64)((i64)(a >> 8) * (c >> 8)))  \
  X(count_32, u32,                                                                             \
    __builtin_popcount(a) + (b ? 64 * __builtin_clz(b) + 4096 * __builtin_ctz(b) : 0))         \
  X(count_64, u64,                                                                             \
    __builtin_popcountll(a) + (b ? 128 * __builtin_clzll(b) + 16384 * __builtin_ctzll(b) : 0)) \
  X(reverse, u64, __builtin_bitreverse64(a) ^ swap_bytes(b) ^ __builtin_bswap16(c))            \
  X(bytes, u32, (a >> 8 & 0xFF) * (b >> 24) + (c >> 16) + of_f32((u8)(a >> 16)))               \
  X(saturate, u32,                                                                             \
    (u64)(a > b ? a - b : 0) << 32 | (u32)CLAMP((i64)(i32)a + (i32)c, INT32_MIN, INT32_MAX))   \
  X(packed_u16, u16x2, AS(u32, u16x2, (a + b.yx) * c - (a >> (b & 15))))                       \
  X(packed_i16, i16x2, AS(u32, i16x2, __builtin_elementwise_max(a, b) ^ (c >> 3)))             \
  X(packed_f16, f16x2, of_f16x2(a * -b.yx) << 32 | of_f16x2(a + c.xx))                         \
  X(packed_f32, f32x2, of_f32x2(a * -b.yx + (f32x2)0) ^ of_f32x2(a + c.xx))                    \
  X(logic_of_three, u32,                                                                       \
    (a ^ b ^ c) + MAX(MIN(a, b), c) + 3U * (u32)MIN(MAX((i32)a, (i32)b), (i32)c))              \
  X(loop, u32, collatz_steps(a))                                                               \
  X(recursion, u32, ackermann(a % 3, b % 3))                                                   \
  X(indirect_call, u32, functions[a % 2](b))                                                   \
  X(scratch, u64, through_scratch(a, b))                                                       \
  X(unaligned_scratch, u64, unaligned_in_scratch(a, b, c))                                     \
  X(indexed_registers, u32, indexed_registers(a, b, c))

#define DEFINE_CASE(name, T, ...)                                     \
  static u64 name##_at(const u64* in, u32 item) {                     \
    T a = AS(T, u64, in[3 * item]), b = AS(T, u64, in[3 * item + 1]), \
      c = AS(T, u64, in[3 * item + 2]);                               \
    return __VA_ARGS__;                                               \
  }
CASES(DEFINE_CASE)

/* In these, the threads of a workgroup cooperate. Each is a name, what a thread does with its own
 * word `x`, and what that must give. */
#define WORD(index) ((u32)in[3 * (index)])
#define FIRST (item / lanes * lanes)
#define COOPERATIVE_CASES(X)                                                                    \
  X(first_lane, __builtin_amdgcn_readfirstlane(x) + 0U, WORD(FIRST))                            \
  X(one_lane, __builtin_amdgcn_readlane(x, 27) + 0U, WORD(FIRST + 27))                          \
  X(shuffle, __builtin_amdgcn_ds_bpermute(4 * (x % 64), x),                                     \
    WORD(item / span * span + WORD(item) % span))                                               \
  X(push, __builtin_amdgcn_ds_permute(4 * ((item + 1) % 64), x),                                \
    WORD(item / span * span + (item + span - 1) % span))                                        \
  X(swap_neighbours, __builtin_amdgcn_ds_swizzle(x, 0x041F), WORD(item ^ 1))                    \
  X(reverse_quad, __builtin_amdgcn_update_dpp(0, x, 0x1B, 0xF, 0xF, 1), WORD(item ^ 3))         \
  X(shift_row, __builtin_amdgcn_update_dpp(7, x, 0x112, 0x7, 0xF, 0),                           \
    item % 16 < 2 || item % lanes >= 48 ? 7 : WORD(item - 2))                                   \
  X(lane_number, __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0)), item % lanes) \
  X(byte_distances, __builtin_amdgcn_sad_u8(x, 0x80FF0010, 5),                                  \
    byte_distances(WORD(item), 0x80FF0010) + 5)                                                 \
  X(dot_of_halves, __builtin_amdgcn_fdot2((f16x2){x % 64, 3}, (f16x2){0.5, x % 7}, 100, 0),     \
    (u32)(WORD(item) % 64 * 0.5 + 3 * (WORD(item) % 7) + 100))                                  \
  X(dot_of_bytes, dot_of_bytes(x, 0x80FF0310, 5), dot_of_bytes(WORD(item), 0x80FF0310, 5))      \
  X(other_row, from_other_row(x), WORD(item ^ 31))                                              \
  X(reverse_eight, reverse_eight(x), WORD(item ^ 7))                                            \
  X(ballot, __builtin_popcountll(__builtin_amdgcn_uicmp(x % 2, 0, 33)), count_odd(in, FIRST))   \
  X(accumulators, through_accumulators(x), WORD(item))                                          \
  X(float_atomics, add_floats(&float_totals[item / kCaseBlock], x % 100),                       \
    sum_of_remainders(in, item))                                                                \
  X(greatest_float_in_lds, greatest_in_lds((f32)(i32)x), greatest(in, item))                    \
  X(reverse_in_lds, reverse_in_lds(x), WORD(item ^ (kCaseBlock - 1)))                           \
  X(atomics_in_lds, fold_atomically((u32*)&lds[0], x), fold(in, item))                          \
  X(atomics_in_memory, fold_atomically(&totals[4 * (item / kCaseBlock)], x), fold(in, item))

#ifdef __AMDGPU__

#define KERNEL(name) \
  __attribute__((amdgpu_kernel, visibility("protected"))) void name(const u64* in, u64* out)
#define THREAD __builtin_amdgcn_workitem_id_x()
#define BLOCK __builtin_amdgcn_workgroup_id_x()

static __attribute__((address_space(3), loader_uninitialized)) u32 lds[kCaseBlock];
static u32 totals[4 * kCaseItems / kCaseBlock];
static f32 float_totals[kCaseItems / kCaseBlock];

__attribute__((always_inline)) static void synchronize(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

__attribute__((always_inline)) static u32 reverse_in_lds(u32 x) {
  lds[THREAD] = x;
  synchronize();
  return lds[kCaseBlock - 1 - THREAD];
}

__attribute__((always_inline)) static u32 greatest_in_lds(f32 x) {
  __attribute__((address_space(3))) f32* greatest = (__attribute__((address_space(3))) f32*)lds;
  *greatest = 0;
  synchronize();
  __builtin_amdgcn_ds_fmaxf(greatest, x, __ATOMIC_RELAXED, 0, 0);
  synchronize();
  return AS(u32, f32, *greatest);
}

__attribute__((always_inline)) static u32 fold_atomically(u32* words, u32 x) {
  if (THREAD < 4) words[THREAD] = 0;
  synchronize();
  __atomic_fetch_add(&words[0], x, __ATOMIC_RELAXED);
  __atomic_fetch_max((i32*)&words[1], (i32)x, __ATOMIC_RELAXED);
  __atomic_fetch_xor(&words[2], x, __ATOMIC_RELAXED);
  for (u32 old = 0; !__atomic_compare_exchange_n(&words[3], &old, old - x, 0, __ATOMIC_RELAXED,
                                                 __ATOMIC_RELAXED);) {
  }
  synchronize();
  return words[THREAD % 4];
}

__attribute__((always_inline)) static u32 add_floats(f32* total, f32 x) {
  if (THREAD == 0) *total = 0;
  synchronize();
  __atomic_fetch_add(total, x, __ATOMIC_RELAXED);
  synchronize();
  return *(volatile f32*)total;
}

/* Each of these uses an instruction that only some generations have. */
#if defined(__gfx1100__) || defined(__gfx1201__)
static u32 dot_of_bytes(u32 x, u32 y, u32 sum) {
  return __builtin_amdgcn_sudot4(1, x, 1, y, sum, 0);
}
static u32 from_other_row(u32 x) {
  return __builtin_amdgcn_permlanex16(0, x, 0x89ABCDEF, 0x01234567, 0, 0);
}
static u32 reverse_eight(u32 x) { return __builtin_amdgcn_mov_dpp8(x, 001234567); }
#else
static u32 dot_of_bytes(u32 x, u32 y, u32 sum) { return __builtin_amdgcn_sdot4(x, y, sum, 0); }
static u32 from_other_row(u32 x) { return __builtin_amdgcn_ds_swizzle(x, 0x7C1F); }
static u32 reverse_eight(u32 x) { return __builtin_amdgcn_update_dpp(0, x, 0x141, 0xF, 0xF, 1); }
#endif

static u32 through_accumulators(u32 x) {
#if defined(__gfx90a__) || defined(__gfx942__)
  u32 kept;
  __asm__ volatile("v_accvgpr_write_b32 %0, %1" : "=a"(kept) : "v"(x));
  __asm__ volatile("v_mov_b32 v0, 0\n v_mov_b32 v1, 0\n v_accvgpr_read_b32 %0, %1"
                   : "=v"(x)
                   : "a"(kept)
                   : "v0", "v1");
#endif
  return x;
}

/* The IDs of each work-item of a grid of three dimensions, whose blocks are 4 by 3 by 5. */
KERNEL(report_ids) {
  const u32 ids[] = {BLOCK,  __builtin_amdgcn_workgroup_id_y(), __builtin_amdgcn_workgroup_id_z(),
                     THREAD, __builtin_amdgcn_workitem_id_y(),  __builtin_amdgcn_workitem_id_z()};
  u64 packed = 0;
  for (u32 i = 0; i < 6; ++i) packed = packed << 8 | ids[i];
  out[__atomic_fetch_add(&out[0], 1, __ATOMIC_RELAXED) + 1] = packed;
}

KERNEL(call_address) { ((void (*)(void))in[0])(); }

#define DEFINE_KERNELS(name, ...)                                                  \
  KERNEL(name##_in_each_lane) {                                                    \
    out[BLOCK * kCaseBlock + THREAD] = name##_at(in, BLOCK * kCaseBlock + THREAD); \
  }                                                                                \
  KERNEL(name##_in_a_wave) { out[BLOCK] = name##_at(in, BLOCK); }
CASES(DEFINE_KERNELS)

#define DEFINE_COOPERATIVE_KERNEL(name, on_gpu, expected) \
  KERNEL(name##_together) {                               \
    const u32 item = BLOCK * kCaseBlock + THREAD;         \
    const u32 x = WORD(item);                             \
    out[item] = (u32)(on_gpu);                            \
  }
COOPERATIVE_CASES(DEFINE_COOPERATIVE_KERNEL)

#else

static u32 lanes, span;

void set_wave(uint32_t wave_lanes, uint32_t permuted_lanes) {
  lanes = wave_lanes;
  span = permuted_lanes;
}

static u32 count_odd(const u64* in, u32 first) {
  u32 count = 0;
  for (u32 i = 0; i < lanes; ++i) count += WORD(first + i) % 2;
  return count;
}

static u32 sum_of_remainders(const u64* in, u32 item) {
  u32 sum = 0;
  for (u32 i = 0; i < kCaseBlock; ++i) sum += WORD(item / kCaseBlock * kCaseBlock + i) % 100;
  return sum;
}

static u32 dot_of_bytes(u32 x, u32 y, u32 sum) {
  for (u32 i = 0; i < 32; i += 8) sum += (i8)(x >> i) * (i8)(y >> i);
  return sum;
}

static u32 fold(const u64* in, u32 item) {
  u32 words[4] = {0};
  for (u32 i = 0; i < kCaseBlock; ++i) {
    const u32 x = WORD(item / kCaseBlock * kCaseBlock + i);
    words[0] += x;
    words[1] = MAX((i32)words[1], (i32)x);
    words[2] ^= x;
    words[3] -= x;
  }
  return words[item % 4];
}

static u32 greatest(const u64* in, u32 item) {
  return AS(u32, f32, (f32)fold(in, item / 4 * 4 + 1));
}

static u32 byte_distances(u32 x, u32 y) {
  u32 sum = 0;
  for (u32 i = 0; i < 32; i += 8) sum += __builtin_abs((u8)(x >> i) - (u8)(y >> i));
  return sum;
}

#define DEFINE_EXPECTED(name, on_gpu, expected) \
  static u64 name##_expected(const u64* in, u32 item) { return expected; }
COOPERATIVE_CASES(DEFINE_EXPECTED)

#define LIST(name, ...) {#name "_in_each_lane", 0, name##_at}, {#name "_in_a_wave", 1, name##_at},
#define LIST_COOPERATIVE(name, ...) {#name "_together", 0, name##_expected},
const struct Case cases[] = {CASES(LIST) COOPERATIVE_CASES(LIST_COOPERATIVE){0}};

#endif
