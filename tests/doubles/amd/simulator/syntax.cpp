#include "simulator/syntax.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <cstdlib>

namespace simulator {
namespace {

using llvm::StringRef;
using Kind = Operand::Kind;

// Splits at the spaces and commas that are outside brackets.
std::vector<StringRef> words_of(StringRef text) {
  std::vector<StringRef> words;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i <= text.size(); ++i) {
    const char c = i < text.size() ? text[i] : ' ';
    if (c == '[' || c == '(') ++depth;
    if (c == ']' || c == ')') --depth;
    if (depth > 0 || (c != ' ' && c != ',')) continue;
    if (i > start) words.push_back(text.slice(start, i));
    start = i + 1;
  }
  return words;
}

int64_t number_of(StringRef text) { return std::strtoll(text.str().c_str(), nullptr, 0); }

// "[1,0,1]" has bits 0 and 2. Each element takes `width` bits.
unsigned bits_of_list(StringRef list, unsigned width = 1) {
  unsigned bits = 0;
  unsigned place = 0;
  for (const StringRef element : llvm::split(list.drop_front(), ',')) {
    bits |= static_cast<unsigned>(number_of(element)) << place;
    place += width;
  }
  return bits;
}

bool unwrap(StringRef& text, StringRef front, StringRef back) {
  return text.consume_front(front) && text.consume_back(back);
}

bool parse_special_register(StringRef text, Operand& operand) {
  const bool high = text.consume_back("_hi");
  const bool half = high || text.consume_back("_lo");
  const unsigned first = llvm::StringSwitch<unsigned>(text)
                             .Case("flat_scratch", kFlatScratch)
                             .Case("vcc", kVcc)
                             .Case("m0", kM0)
                             .Case("exec", kExec)
                             .Default(0);
  operand.kind = Kind::Scalar;
  operand.first = first + (high ? 1 : 0);
  operand.count = half || first == kM0 ? 1 : 2;
  return first != 0;
}

// As in "v3", "v3.h", "s[4:7]" or "vcc_hi".
bool parse_register(StringRef text, Operand& operand) {
  if (parse_special_register(text, operand)) return true;
  operand.is_high_half = text.consume_back(".h");
  text.consume_back(".l");
  const StringRef file = text.take_while(llvm::isAlpha);
  if (!llvm::is_contained({"s", "ttmp", "v", "a"}, file)) return false;
  operand.kind = file == "v" || file == "a" ? Kind::Vector : Kind::Scalar;
  operand.is_accumulator = file == "a";
  const auto [first, last] = text.drop_front(file.size()).trim("[]").split(':');
  if (first.getAsInteger(10, operand.first)) return false;
  operand.count = last.empty() ? 1 : static_cast<unsigned>(number_of(last)) - operand.first + 1;
  if (file == "ttmp") operand.first += kTrapRegisters;
  return true;
}

bool parse_constant(StringRef text, Operand& operand) {
  if (text == "src_shared_base" || text == "src_private_base") {
    operand.kind = Kind::Integer;
    operand.integer = text == "src_shared_base" ? kSharedAperture : kPrivateAperture;
    return true;
  }
  if (unwrap(text, "lit(", ")") || text.starts_with("0x")) {
    operand.kind = Kind::Literal;
    return !text.getAsInteger(0, operand.integer);
  }
  if (int64_t value = 0; !text.getAsInteger(0, value)) {
    operand.kind = Kind::Integer;
    operand.integer = static_cast<uint64_t>(value);
    return true;
  }
  operand.kind = Kind::Real;
  return !text.getAsDouble(operand.real);
}

std::optional<Operand> parse_operand(StringRef text) {
  Operand operand;
  if (parse_constant(text, operand)) return operand;
  operand.negate = text.consume_front("-") || unwrap(text, "neg(", ")");
  operand.absolute = unwrap(text, "|", "|");
  operand.sign_extend = unwrap(text, "sext(", ")");
  if (parse_constant(text, operand) || parse_register(text, operand)) return operand;
  if (text == "src_scc") return Operand{.kind = Kind::Scc};
  if (text == "off" || text == "null") return Operand{};
  // These are symbolic. The instructions that need one read it from their encoding.
  for (const char* start : {"hwreg(", "sendmsg(", "gpr_idx("}) {
    if (text.starts_with(start)) return Operand{};
  }
  return std::nullopt;
}

Field field_of(StringRef name) {
  if (name.consume_front("BYTE_")) return {8 * static_cast<unsigned>(number_of(name)), 8};
  if (name.consume_front("WORD_")) return {16 * static_cast<unsigned>(number_of(name)), 16};
  return {};
}

// The lane from which `lane` reads under a DPP control: -1 if none, and nothing if `name` is no
// control. A row has 16 lanes.
std::optional<int> permuted_lane(StringRef name, StringRef value, int lane) {
  const int n = static_cast<int>(number_of(value));
  const int row = lane & ~15;
  const int column = lane & 15;
  if (name == "quad_perm")
    return (lane & ~3) + static_cast<int>((bits_of_list(value, 2) >> (2 * (lane & 3))) & 3);
  if (name == "dpp8")
    return (lane & ~7) + static_cast<int>((bits_of_list(value, 3) >> (3 * (lane & 7))) & 7);
  if (name == "row_share" || name == "row_newbcast") return row + n;
  if (name == "row_xmask") return lane ^ n;
  if (name == "row_shl") return column + n < 16 ? lane + n : -1;
  if (name == "row_shr") return column >= n ? lane - n : -1;
  if (name == "row_ror") return row + ((column - n) & 15);
  if (name == "wave_shl") return lane < 63 ? lane + 1 : -1;
  if (name == "wave_shr") return lane - 1;
  if (name == "wave_rol") return (lane + 1) & 63;
  if (name == "wave_ror") return (lane - 1) & 63;
  if (name == "row_mirror") return lane ^ 15;
  if (name == "row_half_mirror") return lane ^ 7;
  if (name == "row_bcast" && n == 15) return row - 1;
  if (name == "row_bcast") return lane >= 32 ? 31 : -1;
  return std::nullopt;
}

bool parse_permutation(StringRef name, StringRef value, Instruction& instruction) {
  LanePermutation permutation = instruction.permutation.value_or(LanePermutation());
  if (name == "row_mask") {
    permutation.row_mask = static_cast<unsigned>(number_of(value));
  } else if (name == "bank_mask") {
    permutation.bank_mask = static_cast<unsigned>(number_of(value));
  } else if (name == "bound_ctrl") {
    permutation.missing_reads_zero = true;
  } else if (name == "fi") {
    permutation.reads_inactive = true;
  } else {
    if (name == "dpp8") permutation.missing_reads_zero = true;
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
      const std::optional<int> source = permuted_lane(name, value, static_cast<int>(lane));
      if (!source) return false;
      permutation.source[lane] = *source;
    }
  }
  instruction.permutation = permutation;
  return true;
}

bool parse_modifier(StringRef word, Instruction& instruction) {
  using Value = StringRef;
  using Setter = void (*)(Instruction&, Value);
  static constexpr auto kInt32 = [](Value v) { return static_cast<int32_t>(number_of(v)); };
  const auto [name, value] = word.split(':');
  instruction.returns_old_value |= name == "glc" || name == "sc0" || value.ends_with("_RETURN");
  // There are no caches, and the operands show what the last says of the address.
  if (llvm::is_contained({"glc", "slc", "dlc", "sc0", "sc1", "nt", "th", "scope", "offen"}, name))
    return true;
  const Setter set =
      llvm::StringSwitch<Setter>(name)
          .Case("offset", [](Instruction& i, Value v) { i.offset = kInt32(v); })
          .Case("offset0", [](Instruction& i, Value v) { i.pair_offsets[0] = kInt32(v); })
          .Case("offset1", [](Instruction& i, Value v) { i.pair_offsets[1] = kInt32(v); })
          .Case("clamp", [](Instruction& i, Value) { i.clamp = true; })
          .Case("mul", [](Instruction& i, Value v) { i.output_scale = kInt32(v); })
          .Case("div", [](Instruction& i, Value v) { i.output_scale = 1.0 / kInt32(v); })
          .Case("src0_sel", [](Instruction& i, Value v) { i.source_fields[0] = field_of(v); })
          .Case("src1_sel", [](Instruction& i, Value v) { i.source_fields[1] = field_of(v); })
          .Case("dst_sel", [](Instruction& i, Value v) { i.result_field = field_of(v); })
          .Case("dst_unused",
                [](Instruction& i, Value v) {
                  if (v == "UNUSED_SEXT") i.unused_bits = UnusedBits::SignExtend;
                  if (v == "UNUSED_PRESERVE") i.unused_bits = UnusedBits::Preserve;
                })
          .Case("op_sel", [](Instruction& i, Value v) { i.op_sel = bits_of_list(v); })
          .Case("op_sel_hi", [](Instruction& i, Value v) { i.op_sel_hi = bits_of_list(v); })
          .Case("neg_lo", [](Instruction& i, Value v) { i.neg_lo = bits_of_list(v); })
          .Case("neg_hi", [](Instruction& i, Value v) { i.neg_hi = bits_of_list(v); })
          .Default(nullptr);
  if (set) set(instruction, value);
  return set || parse_permutation(name, value, instruction);
}

}  // namespace

StringRef mnemonic_of(StringRef text) {
  StringRef mnemonic = text.split(' ').first;
  for (const char* suffix : {"_dpp", "_sdwa", "_e32", "_e64"}) mnemonic.consume_back(suffix);
  return mnemonic;
}

bool parse_operands(Instruction& instruction) {
  const std::vector<StringRef> words = words_of(instruction.text);
  for (const StringRef word : llvm::drop_begin(words)) {
    // The global wave sync is the only part of the global data share that is simulated.
    if (word == "gds" && words.front().starts_with("ds_gws_")) continue;
    if (parse_modifier(word, instruction)) continue;
    const std::optional<Operand> operand = parse_operand(word);
    if (!operand) return false;
    instruction.operands.push_back(*operand);
  }
  return true;
}

}  // namespace simulator
