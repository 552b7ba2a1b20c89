// The traits are those of LLVM's AMDGPU.td, and the names are from its tables of instructions.
#include "simulator/processors.h"

#include <algorithm>

#include "simulator/instruction.h"

namespace simulator {
namespace {

template <Operand::Kind Result>
void add_result(Instruction& instruction) {
  instruction.operands.insert(instruction.operands.begin(), Operand{.kind = Result});
}

void add_condition(Instruction& instruction) {
  instruction.operands.push_back({.kind = Operand::Kind::Scalar, .first = kVcc, .count = 1});
}

void swap_last_two(Instruction& instruction) {
  std::swap(instruction.operands.back(), instruction.operands.end()[-2]);
}

constexpr std::array kFromGfx90a = {
    Renaming{"^v_accvgpr_(read|write|mov)_b32", "v_mov_b32"},
};

constexpr std::array kFromGfx942 = {
    Renaming{"^(v_mfma_.*[0-9])_f32$", "\\1f32"},
};

constexpr std::array kFromGfx11 = {
    Renaming{"^v_dual_cndmask_", "v_cndmask_", add_condition},
    Renaming{"^v_dual_", "v_"},
    Renaming{"^v_cmpx_", "v_cmpx_", add_result<Operand::Kind::Off>},
    Renaming{"_nc_", "_"},
    Renaming{"^v_add_co_ci_", "v_addc_co_"},
    Renaming{"^v_sub_co_ci_", "v_subb_co_"},
    Renaming{"^v_subrev_co_ci_", "v_subbrev_co_"},
    Renaming{"^v_clz_i32_", "v_ffbh_"},
    Renaming{"^v_cls_", "v_ffbh_"},
    Renaming{"^v_ctz_i32_", "v_ffbl_"},
    Renaming{"^v_cvt_floor_", "v_cvt_flr_"},
    Renaming{"^v_cvt_nearest_", "v_cvt_rpi_"},
    Renaming{"_cvt_pk_rtz_", "_cvt_pkrtz_"},
    Renaming{"^v_dot2acc_", "v_dot2c_"},
    Renaming{"^s_clz_i32_u", "s_flbit_i32_b"},
    Renaming{"^s_cls_", "s_flbit_"},
    Renaming{"^s_ctz_", "s_ff1_"},
    Renaming{"^s_(and|or)_not0_", "s_\\1n1_"},
    Renaming{"^s_(and|or)_not1_", "s_\\1n2_"},
    Renaming{"^ds_cmpstore_", "ds_cmpst_", swap_last_two},
    Renaming{"^ds_storexchg_", "ds_wrxchg_"},
    Renaming{"^ds_load", "ds_read"},
    Renaming{"^ds_store", "ds_write"},
    Renaming{"_2addr_stride64_", "2st64_"},
    Renaming{"_2addr_", "2_"},
};

constexpr std::array kFromGfx12 = {
    Renaming{"_num_", "_"},
    Renaming{"^s_add_co_ci_", "s_addc_"},
    Renaming{"^s_sub_co_ci_", "s_subb_"},
    Renaming{"^(s_add|s_addk|s_sub|v_mad)_co_", "\\1_"},
    // The scalar unit's floating point is the vector unit's, with a scalar result.
    Renaming{"^s_(cmp_.*_f(16|32))$", "v_\\1", add_result<Operand::Kind::Scc>},
    Renaming{"^s_(.*_f(16|32)(_|$))", "v_\\1"},
    Renaming{"^v_s_", "v_"},
};

using Renamings = std::span<const Renaming>;
constexpr std::array kGfx90aNames = {Renamings(kFromGfx90a)};
constexpr std::array kGfx942Names = {Renamings(kFromGfx90a), Renamings(kFromGfx942)};
constexpr std::array kGfx11Names = {Renamings(kFromGfx11)};
constexpr std::array kGfx12Names = {Renamings(kFromGfx11), Renamings(kFromGfx12)};

using enum Processor::Trait;
constexpr unsigned kCdna = PackedItemIds | Accumulators | PreloadsArguments;
constexpr unsigned kRdna = PackedItemIds | ArchitectedScratch | Wave32 | RegisterHalves;

constexpr std::array kProcessors = {
    Processor{"gfx906", 0, 4, 1024},
    Processor{"gfx90a", kCdna, 8, 1024, kGfx90aNames},
    Processor{"gfx942", kCdna | ArchitectedScratch, 8, 1024, kGfx942Names},
    Processor{"gfx1100", kRdna | PermutesInHalves, 4, 256, kGfx11Names},
    Processor{"gfx1201", kRdna | IdsInTrapRegisters | ExecutableArguments, 4, 256, kGfx12Names},
};

}  // namespace

const Processor* find_processor(std::string_view name) {
  const auto* found = std::ranges::find(kProcessors, name, &Processor::name);
  return found == kProcessors.end() ? nullptr : found;
}

}  // namespace simulator
