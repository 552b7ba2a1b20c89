// From bytes to an Instruction: LLVM disassembles them, and the tables give the meaning.
#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>
#include <llvm/Support/Regex.h>

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>

#include "simulator/syntax.h"

namespace simulator {
namespace {

using llvm::StringRef;

InstructionTable make_table() {
  InstructionTable table;
  for (const auto add : {add_control_instructions, add_scalar_instructions,
                         add_integer_instructions, add_float_instructions, add_lane_instructions,
                         add_matrix_instructions, add_memory_instructions}) {
    add(table);
  }
  return table;
}

// For one processor, and one size of wave.
class Decoder {
 public:
  Decoder(const InstructionTable& table, const Processor& processor, unsigned lanes)
      : table_(table) {
    std::string features = "+wavefrontsize" + std::to_string(lanes);
    if (processor.has(Processor::RegisterHalves)) features += ",+real-true16";
    llvm_ = LLVMCreateDisasmCPUFeatures("amdgcn-amd-amdhsa", processor.name, features.c_str(),
                                        nullptr, 0, nullptr, nullptr);
    for (const std::span<const Renaming> renamings : processor.renamings) {
      for (const Renaming& renaming : renamings)
        renamings_.emplace_back(llvm::Regex(renaming.pattern), &renaming);
    }
  }

  const Instruction& decode(const Encoding& encoding) {
    const auto [found, is_new] = decoded_.try_emplace(encoding);
    if (is_new) disassemble(encoding, found->second);
    return found->second;
  }

 private:
  // What a mnemonic means on this processor.
  struct Meaning {
    const Semantics* semantics = nullptr;
    std::vector<void (*)(Instruction&)> rearrangements;
  };

  const Meaning& meaning_of(std::string mnemonic) {
    const auto [found, is_new] = meanings_.try_emplace(mnemonic);
    Meaning& meaning = found->second;
    if (!is_new) return meaning;
    for (const auto& [pattern, renaming] : renamings_) {
      if (!pattern.match(mnemonic)) continue;
      mnemonic = pattern.sub(renaming->replacement, mnemonic);
      if (renaming->rearrange) meaning.rearrangements.push_back(renaming->rearrange);
    }
    if (const auto row = table_.find(mnemonic); row != table_.end())
      meaning.semantics = &row->second;
    return meaning;
  }

  void interpret(Instruction& instruction) {
    const std::string mnemonic = mnemonic_of(instruction.text).str();
    if (has_no_effect(mnemonic)) {
      instruction.semantics = &nothing_;
    } else if (parse_operands(instruction)) {
      const Meaning& meaning = meaning_of(mnemonic);
      for (const auto rearrange : meaning.rearrangements) rearrange(instruction);
      instruction.semantics = meaning.semantics;
    }
  }

  void disassemble(const Encoding& encoding, Instruction& instruction) {
    auto bytes = std::bit_cast<std::array<uint8_t, sizeof encoding>>(encoding);
    std::array<char, 256> text{};
    instruction.word = encoding[0];
    instruction.size = static_cast<unsigned>(
        LLVMDisasmInstruction(llvm_, bytes.data(), bytes.size(), 0, text.data(), text.size()));
    if (instruction.size == 0) return;
    instruction.text = StringRef(text.data()).trim();

    const auto [first, second] = StringRef(instruction.text).split(" :: ");
    if (second.empty()) {
      interpret(instruction);
      return;
    }
    for (const StringRef part : {first, second}) {
      Instruction& half = instruction.pair.emplace_back();
      half.text = part;
      interpret(half);
      if (!half.semantics) return;
    }
    instruction.semantics = &pair_;
  }

  const InstructionTable& table_;
  const Semantics nothing_ = [](Wave&, const Instruction&) {};
  const Semantics pair_ = execute_pair;
  LLVMDisasmContextRef llvm_;
  std::vector<std::pair<llvm::Regex, const Renaming*>> renamings_;
  std::unordered_map<std::string, Meaning> meanings_;
  std::map<Encoding, Instruction> decoded_;
};

struct Decoders {
  Decoders() {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
  }

  const InstructionTable table = make_table();
  std::mutex mutex;
  std::map<std::pair<const Processor*, unsigned>, Decoder> by_processor_and_lanes;
};

}  // namespace

const Instruction& decode(const Processor& processor, unsigned lanes, const Encoding& encoding) {
  // Never destroyed, since a kernel may still be running when the process exits.
  static auto* const all = new Decoders;
  const std::scoped_lock lock(all->mutex);
  return all->by_processor_and_lanes.try_emplace({&processor, lanes}, all->table, processor, lanes)
      .first->second.decode(encoding);
}

void not_simulated(const std::string& what) {
  std::fprintf(stderr, "simulated GPU: this is not simulated: %s\n", what.c_str());
  std::abort();
}

void not_simulated(const Instruction& instruction) { not_simulated(instruction.text); }

}  // namespace simulator
