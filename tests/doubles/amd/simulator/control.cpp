// Branches, calls, barriers, traps, messages, and the hardware's own registers.
#include <algorithm>
#include <utility>

#include "simulator/wave.h"

namespace simulator {
namespace {

using In = const Instruction&;

// The offset counts words from the next instruction.
void branch(Wave& wave, In instruction) {
  wave.pc += static_cast<uint64_t>(int64_t{4} * static_cast<int16_t>(instruction.immediate()));
}

Semantics branch_if(bool (*condition)(const Wave&)) {
  return [=](Wave& wave, In instruction) {
    if (condition(wave)) branch(wave, instruction);
  };
}

Semantics enter(Wave::State state) {
  return [=](Wave& wave, In) { wave.state = state; };
}

void trap(Wave& /*wave*/, In instruction) {
  // ROCr's trap handler returns from llvm.debugtrap when no debugger is attached.
  constexpr uint16_t kDebugTrap = 3;
  if (instruction.immediate() != kDebugTrap) throw Ending{Ending::Kind::Trap};
}

void send_message(Wave& wave, In instruction) {
  constexpr uint16_t kInterrupt = 1;
  constexpr uint16_t kGiveUpRegisters = 3;
  if (instruction.immediate() == kGiveUpRegisters) return;
  if (instruction.immediate() != kInterrupt) not_simulated(instruction);
  wave.machine.interrupt();
}

void read_clock(Wave& wave, In instruction) {
  wave.write(instruction.operands[0], 0, wave.machine.clock());
}

void ask_by_message(Wave& wave, In instruction) {
  constexpr uint8_t kRealTime = 0x83;
  if (static_cast<uint8_t>(instruction.word) != kRealTime) not_simulated(instruction);
  read_clock(wave, instruction);
}

// Barrier -1 is the workgroup's.
void check_barrier(const Wave& wave, In instruction) {
  if (!instruction.operands.empty() &&
      static_cast<int16_t>(wave.read(instruction.operands[0])) != -1)
    not_simulated(instruction);
}

void signal_barrier(Wave& wave, In instruction) {
  check_barrier(wave, instruction);
  ++wave.barriers_signalled;
}

void wait_at_barrier(Wave& wave, In instruction) {
  check_barrier(wave, instruction);
  wave.state = Wave::State::AtBarrier;
}

// A register's number depends on the generation, so it goes by its name. This may be the start of
// one.
bool names_register(In instruction, const std::string& name) {
  return instruction.text.find("(HW_REG_" + name) != std::string::npos ||
         instruction.text.find("(HW_REG_WAVE_" + name) != std::string::npos;
}

// The bits of a hardware register that s_getreg or s_setreg names.
struct RegisterField {
  explicit RegisterField(In instruction)
      : shift((instruction.immediate() >> 6) & 0x1FU),
        mask(low_bits((instruction.immediate() >> 11) + 1U) << shift) {}

  unsigned shift;
  uint64_t mask;
};

// Every wave is on the first compute unit, so its IDs are zero.
void get_register(Wave& wave, In instruction) {
  const RegisterField field(instruction);
  uint64_t value = 0;
  if (names_register(instruction, "MODE")) {
    value = wave.mode;
  } else if (names_register(instruction, "SH_MEM_BASES")) {
    value = (kSharedAperture >> 32) | (kPrivateAperture >> 48);
  } else if (!names_register(instruction, "HW_ID") && !names_register(instruction, "XCC_ID")) {
    not_simulated(instruction);
  }
  wave.write(instruction.operands[0], 0, (value & field.mask) >> field.shift);
}

void set_mode(Wave& wave, In instruction, uint64_t mask, uint64_t value) {
  wave.mode = static_cast<uint32_t>((wave.mode & ~mask) | (value & mask));
  // Only rounding to nearest is simulated.
  if ((wave.mode & 0xF) != 0) not_simulated(instruction);
}

void set_register(Wave& wave, In instruction) {
  const RegisterField field(instruction);
  if (!names_register(instruction, "MODE")) not_simulated(instruction);
  set_mode(wave, instruction, field.mask, wave.read(instruction.operands[1]) << field.shift);
}

void set_register_index(Wave& wave, In instruction) {
  wave.scalars[kM0] = wave.read(instruction.operands[0]) & 0xFF;
}

// Only the first resource is simulated.
WaveSync& wave_sync(Wave& wave, In instruction) {
  if (instruction.offset != 0 || ((wave.scalars[kM0] >> 16) & 0x3F) != 0)
    not_simulated(instruction);
  if (!wave.machine.wave_sync()) throw Ending{Ending::Kind::IllegalInstruction};
  return *wave.machine.wave_sync();
}

// The operand of both instructions is the number of other waves.
uint64_t waves_to_meet(const Wave& wave, In instruction) {
  return wave.read(instruction.operands[0], *wave.active_lanes()) + 1;
}

void wait_for_grid(Wave& wave, In instruction) {
  if (wave_sync(wave, instruction).expected != waves_to_meet(wave, instruction))
    throw Ending{Ending::Kind::IllegalInstruction};
  wave.state = Wave::State::AtWaveSync;
}

}  // namespace

bool has_no_effect(std::string_view mnemonic) {
  static constexpr std::array kStarts = {"s_nop",      "v_nop",     "s_wait",      "s_delay_alu",
                                         "s_clause",   "s_setprio", "s_set_inst_", "s_prefetch",
                                         "s_icache_",  "s_dcache_", "s_gl1_inv",   "buffer_wb",
                                         "buffer_inv", "buffer_gl", "global_inv",  "global_wb"};
  return std::ranges::any_of(kStarts,
                             [&](const char* start) { return mnemonic.starts_with(start); });
}

void add_control_instructions(InstructionTable& table) {
  table["s_endpgm"] = enter(Wave::State::Ended);
  table["s_code_end"] = [](Wave&, In) { throw Ending{Ending::Kind::IllegalInstruction}; };
  table["s_barrier_signal"] = signal_barrier;
  table["s_barrier_wait"] = wait_at_barrier;
  table["s_barrier"] = [](Wave& w, In i) {
    signal_barrier(w, i);
    wait_at_barrier(w, i);
  };
  table["s_sleep"] = enter(Wave::State::Sleeping);
  table["ds_gws_init"] = [](Wave& w, In i) { wave_sync(w, i).expected = waves_to_meet(w, i); };
  table["ds_gws_barrier"] = wait_for_grid;
  table["s_trap"] = trap;
  table["s_sendmsg"] = send_message;
  table["s_sendmsg_rtn_b32"] = table["s_sendmsg_rtn_b64"] = ask_by_message;

  table["s_branch"] = branch;
  table["s_cbranch_scc0"] = branch_if([](const Wave& w) { return !w.scc; });
  table["s_cbranch_scc1"] = branch_if([](const Wave& w) { return w.scc; });
  table["s_cbranch_vccz"] = branch_if([](const Wave& w) { return w.vcc() == 0; });
  table["s_cbranch_vccnz"] = branch_if([](const Wave& w) { return w.vcc() != 0; });
  table["s_cbranch_execz"] = branch_if([](const Wave& w) { return w.exec() == 0; });
  table["s_cbranch_execnz"] = branch_if([](const Wave& w) { return w.exec() != 0; });

  table["s_getpc_b64"] = [](Wave& w, In i) { w.write(i.operands[0], 0, w.pc); };
  table["s_setpc_b64"] = [](Wave& w, In i) { w.pc = w.read(i.operands[0]); };
  table["s_swappc_b64"] = [](Wave& w, In i) {
    w.write(i.operands[0], 0, std::exchange(w.pc, w.read(i.operands[1])));
  };

  table["s_getreg_b32"] = get_register;
  table["s_setreg_b32"] = table["s_setreg_imm32_b32"] = set_register;
  table["s_round_mode"] = [](Wave& w, In i) { set_mode(w, i, 0x0F, i.immediate()); };
  table["s_denorm_mode"] = [](Wave& w, In i) {
    set_mode(w, i, 0xF0, uint64_t{i.immediate()} << 4);
  };
  table["s_memtime"] = table["s_memrealtime"] = read_clock;

  table["s_set_gpr_idx_idx"] = set_register_index;
  table["s_set_gpr_idx_on"] = [](Wave& w, In i) {
    set_register_index(w, i);
    w.indexed_operands = (i.word >> 8) & 0xF;
  };
  table["s_set_gpr_idx_off"] = [](Wave& w, In) { w.indexed_operands = 0; };
}

}  // namespace simulator
