// Loads, stores and atomics, in every address space.
#include <algorithm>
#include <atomic>
#include <cstring>

#include "simulator/addressing.h"

namespace simulator {
namespace {

using In = const Instruction&;
using Kind = Format::Kind;
using Words = std::array<uint32_t, 4>;

// What a load or a store moves for each lane.
struct Transfer {
  // For global, flat, scratch and buffer memory, before and from gfx11.
  std::array<const char*, 2> suffixes;
  const char* ds_suffix;  // For LDS.
  unsigned bytes;
  Kind extension = Kind::Unsigned;
  // A "d16" transfer touches only the half that starts at this bit.
  std::optional<unsigned> half{};
};

constexpr std::array kLoads = {
    Transfer{{"ubyte", "u8"}, "u8", 1},
    Transfer{{"sbyte", "i8"}, "i8", 1, Kind::Signed},
    Transfer{{"ushort", "u16"}, "u16", 2},
    Transfer{{"sshort", "i16"}, "i16", 2, Kind::Signed},
    Transfer{{"dword", "b32"}, "b32", 4},
    Transfer{{"dwordx2", "b64"}, "b64", 8},
    Transfer{{"dwordx3", "b96"}, "b96", 12},
    Transfer{{"dwordx4", "b128"}, "b128", 16},
    Transfer{{"ubyte_d16", "d16_u8"}, "u8_d16", 1, Kind::Unsigned, 0},
    Transfer{{"ubyte_d16_hi", "d16_hi_u8"}, "u8_d16_hi", 1, Kind::Unsigned, 16},
    Transfer{{"sbyte_d16", "d16_i8"}, "i8_d16", 1, Kind::Signed, 0},
    Transfer{{"sbyte_d16_hi", "d16_hi_i8"}, "i8_d16_hi", 1, Kind::Signed, 16},
    Transfer{{"short_d16", "d16_b16"}, "u16_d16", 2, Kind::Unsigned, 0},
    Transfer{{"short_d16_hi", "d16_hi_b16"}, "u16_d16_hi", 2, Kind::Unsigned, 16},
};

constexpr std::array kStores = {
    Transfer{{"byte", "b8"}, "b8", 1},
    Transfer{{"short", "b16"}, "b16", 2},
    Transfer{{"dword", "b32"}, "b32", 4},
    Transfer{{"dwordx2", "b64"}, "b64", 8},
    Transfer{{"dwordx3", "b96"}, "b96", 12},
    Transfer{{"dwordx4", "b128"}, "b128", 16},
    Transfer{{"byte_d16_hi", "d16_hi_b8"}, "b8_d16_hi", 1, Kind::Unsigned, 16},
    Transfer{{"short_d16_hi", "d16_hi_b16"}, "b16_d16_hi", 2, Kind::Unsigned, 16},
};

// Moves `bytes` between memory and `data`. It goes word by word, since in scratch memory a lane's
// words are not adjacent, and each word of a buffer is in or out of range by itself.
void move_words(Locate locate, Request request, size_t bytes, uint32_t* data) {
  for (size_t done = 0; done < bytes;) {
    request.size = std::min<size_t>(bytes - done, 4 - (done % 4));
    const auto [memory, size] = locate(request);
    char* registers = reinterpret_cast<char*>(data) + done;
    if (memory && request.access == Access::Read) std::memcpy(registers, memory, size);
    if (memory && request.access == Access::Write) std::memcpy(memory, registers, size);
    done += size;
    request.offset += static_cast<int32_t>(size);
  }
}

Words words_of(const Wave& wave, const Operand& operand, unsigned lane) {
  Words words{};
  for (unsigned i = 0; i < operand.count; ++i) words[i] = wave.vector(operand, i)[lane];
  return words;
}

void set_words(Wave& wave, const Operand& operand, unsigned lane, const Words& words) {
  for (unsigned i = 0; i < operand.count; ++i) wave.vector(operand, i)[lane] = words[i];
}

Semantics load(Locate locate, const Transfer& transfer) {
  return [=](Wave& wave, In instruction) {
    const Operand& result = instruction.operands[0];
    for (const unsigned lane : wave.active_lanes()) {
      Words words{};
      move_words(
          locate,
          {wave, instruction, instruction.operands[1], lane, instruction.offset, 0, Access::Read},
          transfer.bytes, words.data());
      if (transfer.bytes < 4) {
        words[0] = static_cast<uint32_t>(
            Format{transfer.extension, 8 * transfer.bytes}.to_integer(words[0]));
      }
      if (const auto half = transfer.half) {
        words[0] = (words_of(wave, result, lane)[0] & ~(0xFFFFU << *half)) |
                   ((words[0] & 0xFFFF) << *half);
      }
      set_words(wave, result, lane, words);
    }
  };
}

// The first two operands are the address and the data, but a buffer store has the data first.
Semantics store(Locate locate, const Transfer& transfer, size_t data = 1) {
  return [=](Wave& wave, In instruction) {
    for (const unsigned lane : wave.active_lanes()) {
      Words words = words_of(wave, instruction.operands[data], lane);
      words[0] >>= transfer.half.value_or(0);
      move_words(locate,
                 {wave, instruction, instruction.operands[1 - data], lane, instruction.offset, 0,
                  Access::Write},
                 transfer.bytes, words.data());
    }
  };
}

// ds_read2 and ds_write2 move two elements, whose offsets count in units of `stride` elements.
Semantics move_pair(Access access, unsigned bytes, unsigned stride) {
  return [=](Wave& wave, In instruction) {
    const bool reads = access == Access::Read;
    for (const unsigned lane : wave.active_lanes()) {
      Words loaded{};
      for (size_t i = 0; i < 2; ++i) {
        Words stored = reads ? Words() : words_of(wave, instruction.operands[1 + i], lane);
        const int32_t offset = instruction.pair_offsets[i] * static_cast<int32_t>(bytes * stride);
        move_words(
            locate_in_lds,
            {wave, instruction, instruction.operands[reads ? 1 : 0], lane, offset, 0, access},
            bytes, reads ? &loaded[i * bytes / 4] : stored.data());
      }
      if (reads) set_words(wave, instruction.operands[0], lane, loaded);
    }
  };
}

uint64_t scalar_address(const Wave& wave, In instruction) {
  return wave.read(instruction.operands[1]) + wave.read(instruction.operands[2]) +
         static_cast<uint64_t>(instruction.offset);
}

void load_scalars(Wave& wave, In instruction) {
  const Operand& result = instruction.operands[0];
  const uint64_t address = scalar_address(wave, instruction) & ~uint64_t{3};
  for (uint64_t i = 0; i < result.count; ++i) {
    std::memcpy(&wave.scalars[result.first + i],
                wave.memory.reach(address + (4 * i), 4, Access::Read), 4);
  }
}

Semantics load_short_scalar(Format format) {
  return [=](Wave& wave, In instruction) {
    const size_t size = format.bits / 8;
    const uint64_t address = scalar_address(wave, instruction) / size * size;
    uint64_t bits = 0;
    std::memcpy(&bits, wave.memory.reach(address, size, Access::Read), size);
    wave.write(instruction.operands[0], 0, static_cast<uint64_t>(format.to_integer(bits)));
  };
}

// One lane's part in an atomic.
struct Update {
  Int old;
  Int data;
  Int compared;
  Format format;

  double real(Int bits) const { return format.to_real(static_cast<uint64_t>(bits)); }
};

using U = const Update&;

struct Atomic {
  const char* untyped_name;  // For global and flat memory before gfx11, if it is for integers.
  // The type's letter and the width follow these two.
  const char* name;
  const char* ds_name;
  char type;
  Int (*update)(U);
};

constexpr std::array kAtomics = {
    Atomic{"swap", "swap", "wrxchg", 'b', [](U u) { return u.data; }},
    Atomic{"cmpswap", "cmpswap", "cmpst", 'b',
           [](U u) { return u.old == u.compared ? u.data : u.old; }},
    Atomic{"add", "add", "add", 'u', [](U u) { return u.old + u.data; }},
    Atomic{"sub", "sub", "sub", 'u', [](U u) { return u.old - u.data; }},
    Atomic{"smin", "min", "min", 'i', [](U u) { return std::min(u.old, u.data); }},
    Atomic{"umin", "min", "min", 'u', [](U u) { return std::min(u.old, u.data); }},
    Atomic{"smax", "max", "max", 'i', [](U u) { return std::max(u.old, u.data); }},
    Atomic{"umax", "max", "max", 'u', [](U u) { return std::max(u.old, u.data); }},
    Atomic{"and", "and", "and", 'b', [](U u) { return u.old & u.data; }},
    Atomic{"or", "or", "or", 'b', [](U u) { return u.old | u.data; }},
    Atomic{"xor", "xor", "xor", 'b', [](U u) { return u.old ^ u.data; }},
    Atomic{"inc", "inc", "inc", 'u', [](U u) { return u.old >= u.data ? 0 : u.old + 1; }},
    Atomic{"dec", "dec", "dec", 'u',
           [](U u) { return u.old == 0 || u.old > u.data ? u.data : u.old - 1; }},
    Atomic{nullptr, "add", "add", 'f',
           [](U u) -> Int { return u.format.from_real(u.real(u.old) + u.real(u.data)); }},
    Atomic{nullptr, "min", "min", 'f',
           [](U u) { return u.real(u.data) < u.real(u.old) ? u.data : u.old; }},
    Atomic{nullptr, "max", "max", 'f',
           [](U u) { return u.real(u.data) > u.real(u.old) ? u.data : u.old; }},
};

// The host and other queues may use the same word at the same time. Gives the old value.
template <class Word, class Function>
uint64_t update_atomically(char* memory, Function update) {
  const std::atomic_ref word(*reinterpret_cast<Word*>(memory));
  Word old = word.load();
  while (!word.compare_exchange_weak(old, static_cast<Word>(update(old)))) {
  }
  return old;
}

// The value to store, and the value to compare with. LDS has the second in an operand of its own,
// before the first; other memory has it in the registers that follow the first.
std::pair<uint64_t, uint64_t> atomic_data(const Wave& wave, std::span<const Operand> operands,
                                          unsigned lane, unsigned words) {
  Operand data = operands[0];
  if (data.count > words) {
    data.count = words;
    Operand compared = data;
    compared.first += words;
    return {wave.read(data, lane), wave.read(compared, lane)};
  }
  const bool has_second = operands.size() > 1 && operands[1].kind == Operand::Kind::Vector;
  return {wave.read(operands[has_second ? 1 : 0], lane), wave.read(data, lane)};
}

// The parts of an atomic instruction. `result` is Off if the old value is not wanted.
struct AtomicOperands {
  Operand result;
  const Operand& address;
  std::span<const Operand> data;
};

// `Count` is that of the form that returns nothing.
template <size_t Count>
AtomicOperands address_first(In instruction) {
  const auto operands = std::span(instruction.operands).last(Count);
  return {instruction.operands.size() > Count ? instruction.operands[0] : Operand(), operands[0],
          operands.subspan(1)};
}

// A buffer's atomic puts the old value in the place of its data.
AtomicOperands data_first(In instruction) {
  const std::span operands(instruction.operands);
  return {instruction.returns_old_value ? operands[0] : Operand(), operands[1], operands.first(1)};
}

Semantics atomic(Locate locate, const Atomic& row, unsigned bits, AtomicOperands (*arrange)(In)) {
  const Format format{row.type == 'i' ? Kind::Signed : Kind::Unsigned, bits};
  return [=](Wave& wave, In instruction) {
    AtomicOperands operands = arrange(instruction);
    operands.result.count = std::min(operands.result.count, bits / 32);
    for (const unsigned lane : wave.active_lanes()) {
      const auto data = atomic_data(wave, operands.data, lane, bits / 32);
      const auto update = [&](uint64_t old) {
        return row.update({format.to_integer(old), format.to_integer(data.first),
                           format.to_integer(data.second), format});
      };
      const auto [memory, size] = locate(
          {wave, instruction, operands.address, lane, instruction.offset, bits / 8, Access::Write});
      if (size != bits / 8) not_simulated(instruction);
      uint64_t old = 0;
      if (memory) {
        old = bits == 32 ? update_atomically<uint32_t>(memory, update)
                         : update_atomically<uint64_t>(memory, update);
      }
      wave.write(operands.result, lane, old);
    }
  };
}

void add_atomics(InstructionTable& table, const Atomic& row, unsigned bits) {
  const std::string type = row.type + std::to_string(bits);
  std::vector<std::string> names = {row.name + ("_" + type)};
  if (row.untyped_name) names.push_back(row.untyped_name + std::string(bits == 64 ? "_x2" : ""));
  for (const std::string& name : names) {
    table["global_atomic_" + name] = atomic(locate_global, row, bits, address_first<3>);
    table["flat_atomic_" + name] = atomic(locate_flat, row, bits, address_first<2>);
    table["buffer_atomic_" + name] = atomic(locate_in_buffer, row, bits, data_first);
  }
  const std::string name = std::string("ds_") + row.ds_name;
  table[name + "_" + type] = table[name + "_rtn_" + type] =
      atomic(locate_in_lds, row, bits, name == "ds_cmpst" ? address_first<3> : address_first<2>);
}

}  // namespace

void add_memory_instructions(InstructionTable& table) {
  using std::string;
  for (const Transfer& transfer : kLoads) {
    for (const string suffix : transfer.suffixes) {
      table["global_load_" + suffix] = load(locate_global, transfer);
      table["flat_load_" + suffix] = load(locate_flat, transfer);
      table["scratch_load_" + suffix] = load(locate_in_scratch, transfer);
      table["buffer_load_" + suffix] = load(locate_in_buffer, transfer);
    }
    table[string("ds_read_") + transfer.ds_suffix] = load(locate_in_lds, transfer);
  }
  for (const Transfer& transfer : kStores) {
    for (const string suffix : transfer.suffixes) {
      table["global_store_" + suffix] = store(locate_global, transfer);
      table["flat_store_" + suffix] = store(locate_flat, transfer);
      table["scratch_store_" + suffix] = store(locate_in_scratch, transfer);
      table["buffer_store_" + suffix] = store(locate_in_buffer, transfer, 0);
    }
    table[string("ds_write_") + transfer.ds_suffix] = store(locate_in_lds, transfer);
  }
  for (const unsigned bits : {32U, 64U}) {
    const string type = "_b" + std::to_string(bits);
    table["ds_read2" + type] = move_pair(Access::Read, bits / 8, 1);
    table["ds_read2st64" + type] = move_pair(Access::Read, bits / 8, 64);
    table["ds_write2" + type] = move_pair(Access::Write, bits / 8, 1);
    table["ds_write2st64" + type] = move_pair(Access::Write, bits / 8, 64);
    for (const Atomic& row : kAtomics) add_atomics(table, row, bits);
  }
  for (const char* width : {"dword", "dwordx2", "dwordx4", "dwordx8", "dwordx16", "b32", "b64",
                            "b96", "b128", "b256", "b512"}) {
    table[string("s_load_") + width] = load_scalars;
  }
  for (const Variant& variant : variants_of("s_load_T", "u8 i8 u16 i16"))
    table[variant.mnemonic] = load_short_scalar(variant.format(0));
}

}  // namespace simulator
