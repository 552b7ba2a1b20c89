// The matrix cores, on which a whole wave computes D = A B + C. Where each element lies is judged
// by rocBLAS's sgemm and by llama.cpp's tests, in the trials.
#include <algorithm>
#include <cmath>

#include "simulator/wave.h"

namespace simulator {
namespace {

constexpr Format kHalf{Format::Kind::Float, 16};
constexpr Format kSingle{Format::Kind::Float, 32};

// A constant stands for a matrix that is full of it.
uint32_t word_of(const Wave& wave, const Operand& source, unsigned index, unsigned lane,
                 Format format) {
  if (source.kind == Operand::Kind::Vector) return wave.vector(source, index)[lane];
  return static_cast<uint32_t>(wave.read(source, 0, format));
}

void write_result(Wave& wave, const Instruction& instruction,
                  std::span<const VectorRegister> result) {
  for (unsigned index = 0; index < result.size(); ++index)
    std::copy_n(result[index].begin(), wave.lanes,
                wave.vector(instruction.operands[0], index).begin());
}

// A is `side` by `depth`, B is `depth` by `side`, and each has one element in a lane.
struct Shape {
  unsigned side;
  unsigned depth;
};

// Four rows of a result lie in four registers, with a lane for each column. The next four rows take
// the next lanes, or once those have run out, the next registers.
Semantics multiply_add(Shape shape) {
  return [=](Wave& wave, const Instruction& instruction) {
    const auto number = [&](size_t operand, unsigned index, unsigned lane) {
      return std::bit_cast<float>(
          word_of(wave, instruction.operands[operand], index, lane, kSingle));
    };
    const Operand& destination = instruction.operands[0];
    std::vector<VectorRegister> results(destination.count);
    for (unsigned index = 0; index < destination.count; ++index) {
      for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
        const unsigned four_rows = (index / 4 * (kMaxLanes / shape.side)) + (lane / shape.side);
        const unsigned row = (4 * four_rows) + (index % 4);
        float sum = number(3, index, lane);
        for (unsigned k = 0; k < shape.depth; ++k) {
          sum = std::fma(number(1, 0, row + (shape.side * k)),
                         number(2, 0, (lane % shape.side) + (shape.side * k)), sum);
        }
        results[index][lane] = std::bit_cast<uint32_t>(sum);
      }
    }
    write_result(wave, instruction, results);
  };
}

constexpr unsigned kSide = 16;
using Factor = std::array<std::array<double, kSide>, 32>;

// Integers are exact in a double.
double value_of(Format format, uint64_t bits) {
  return format.kind == Format::Kind::Float ? format.to_real(bits)
                                            : static_cast<double>(format.to_integer(bits));
}

// What each lane holds of a source. neg_lo has a bit for each source whose integers are signed.
Factor factor_of(Wave& wave, const Instruction& instruction, size_t source, Format format) {
  if (format.kind != Format::Kind::Float && has_bit(instruction.neg_lo, source))
    format.kind = Format::Kind::Signed;
  Factor factor{};
  for (unsigned lane = 0; lane < 32; ++lane) {
    for (unsigned k = 0, bit = 0; k < kSide; ++k, bit += format.bits) {
      const uint32_t word = wave.vector(instruction.operands[1 + source], bit / 32)[lane];
      factor[lane][k] = value_of(format, word >> (bit % 32));
    }
  }
  return factor;
}

// gfx11 multiplies matrices of 16 by 16. A lane holds a row of A and a column of B, and the second
// 16 lanes repeat the first. A register of the result holds two rows.
Semantics multiply_add_on_gfx11(Format input, Format output) {
  return [=](Wave& wave, const Instruction& instruction) {
    const auto& operands = instruction.operands;
    const bool is_real = input.kind == Format::Kind::Float;
    if (wave.lanes != 32 || operands[1].count != kSide * input.bits / 32 ||
        instruction.op_sel != 0 ||
        (is_real && (instruction.neg_lo != 0 || instruction.neg_hi != 0 || instruction.clamp))) {
      not_simulated(instruction);
    }
    const Factor a = factor_of(wave, instruction, 0, input);
    const Factor b = factor_of(wave, instruction, 1, input);
    std::vector<VectorRegister> results(operands[0].count);
    for (unsigned index = 0; index < results.size(); ++index) {
      for (unsigned lane = 0; lane < 32; ++lane) {
        const auto& row = a[(2 * index) + (lane / kSide) + (lane & kSide)];
        double sum = value_of(output, word_of(wave, operands[3], index, lane, output));
        for (unsigned k = 0; k < kSide; ++k) sum += row[k] * b[lane][k];
        if (instruction.clamp) sum = std::clamp<double>(sum, INT32_MIN, INT32_MAX);
        const uint64_t kept = wave.vector(operands[0], index)[lane] & ~low_bits(output.bits);
        results[index][lane] =
            static_cast<uint32_t>(is_real ? kept | output.from_real(sum)
                                          : static_cast<uint64_t>(static_cast<int64_t>(sum)));
      }
    }
    write_result(wave, instruction, results);
  };
}

}  // namespace

void add_matrix_instructions(InstructionTable& table) {
  table["v_mfma_f32_32x32x2f32"] = multiply_add({32, 2});
  table["v_mfma_f32_16x16x4f32"] = multiply_add({16, 4});
  table["v_wmma_f32_16x16x16_f16"] = multiply_add_on_gfx11(kHalf, kSingle);
  table["v_wmma_f16_16x16x16_f16"] = multiply_add_on_gfx11(kHalf, kHalf);
  table["v_wmma_i32_16x16x16_iu8"] =
      multiply_add_on_gfx11({Format::Kind::Unsigned, 8}, {Format::Kind::Signed, 32});
}

}  // namespace simulator
