// Applies a function to each active lane. The tables say only what one lane computes; this part
// reads its sources and writes its result, with every modifier that an encoding can add.
#pragma once

#include "simulator/wave.h"

namespace simulator {

// What one lane reads. An integer source is in a, b or c. A floating-point one is in x, y or z, and
// its bits are in a, b or c.
struct LaneSources {
  Int a = 0, b = 0, c = 0;
  double x = 0, y = 0, z = 0;
  unsigned lane = 0;
  const Variant* variant = nullptr;
  const Instruction* instruction = nullptr;
};

using IntegerFunction = Int (*)(const LaneSources&);
using RealFunction = double (*)(const LaneSources&);

class VectorRows {
 public:
  explicit VectorRows(InstructionTable& table) : table_(table) {}

  // See variants_of() for `row` and `types`. The mnemonic says the rest. A v_pk_ instruction
  // applies the function to both halves of its operands, and a v_cmpx_ one also sets the execution
  // mask. In one such as v_mac_f32 or v_dot2c_f32_f16, the destination is the third source too.
  void add(std::string_view row, std::string_view types, IntegerFunction function);
  void add(std::string_view row, std::string_view types, RealFunction function);

  // As v_cmp_NAME_T and v_cmpx_NAME_T. `sources` are the formats of the two sources.
  void add_comparison(const std::string& name, std::string_view types, IntegerFunction function,
                      const std::string& sources = "T");

 private:
  InstructionTable& table_;
};

}  // namespace simulator
