// Reads the text that LLVM's disassembler prints, which is its only stable account of an
// instruction's operands and modifiers.
#pragma once

#include <llvm/ADT/StringRef.h>

#include "simulator/instruction.h"

namespace simulator {

// Without the suffix that names an encoding.
llvm::StringRef mnemonic_of(llvm::StringRef text);

// Fills in the operands and modifiers from the instruction's text. False if one is not simulated.
bool parse_operands(Instruction& instruction);

}  // namespace simulator
