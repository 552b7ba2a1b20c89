// What sets one simulated processor apart from the others. The instruction tables are shared, so a
// new processor is a row in processors.cpp, and the names that it gives to old instructions.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace simulator {

struct Instruction;

// The instruction tables know each instruction by the name that it had first.
struct Renaming {
  const char* pattern;      // A regular expression, which matches a part of the later name.
  const char* replacement;  // It may refer to the pattern's groups, as in \1.
  // Set if the operands have changed too. It puts them as the tables expect them.
  void (*rearrange)(Instruction&) = nullptr;
};

struct Processor {
  enum Trait : uint16_t {
    PackedItemIds = 1 << 0,       // A work-item's three IDs share v0.
    Accumulators = 1 << 1,        // The accumulation registers follow the vector registers.
    PreloadsArguments = 1 << 2,   // The first arguments can start in scalar registers.
    ArchitectedScratch = 1 << 3,  // The hardware, not the kernel, sets a wave's scratch address.
    Wave32 = 1 << 4,              // A kernel chooses between 32 and 64 lanes.
    RegisterHalves = 1 << 5,      // A 16-bit result leaves the register's other half alone.
    PermutesInHalves = 1 << 6,    // ds_bpermute_b32 stays within 32 lanes.
    IdsInTrapRegisters = 1 << 7,  // The workgroup's IDs are in ttmp7 and ttmp9.
    // AMD says that the command processor of "certain newer" GPUs fetches a kernel's arguments as
    // it does code. The newest that is simulated stands for those.
    ExecutableArguments = 1 << 8,
  };

  const char* name;
  unsigned traits;
  unsigned register_unit;  // The descriptor of a wave of 64 counts its vector registers in this.
  unsigned scratch_unit;   // A queue counts the bytes of a wave's scratch memory in this.
  std::span<const std::span<const Renaming>> renamings{};  // They apply one after another.

  bool has(Trait trait) const { return (traits & trait) != 0; }
};

// Null if it is not simulated.
const Processor* find_processor(std::string_view name);

}  // namespace simulator
