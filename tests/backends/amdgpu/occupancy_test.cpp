// Holds the count of resident blocks to the occupancy that clang reports, for each of its
// processors.
#include "backends/amdgpu/occupancy.h"

#include <fmt/format.h>

#include <regex>

#include "binary/elf.h"
#include "support/process.h"

namespace test {
namespace {

using namespace gpubin::internal;
using namespace gpubin::internal::plugin::amdgpu;

constexpr uint32_t kBlockThreads = 256;

// Each kernel is limited by one thing, which the first letter of its name gives.
std::string kernels() {
  std::string source;
  const auto add = [&](char kind, unsigned number, const std::string& body) {
    source += fmt::format(
        "__attribute__((reqd_work_group_size({}, 1, 1))) kernel void {}{}(int i) {{ {} }}\n",
        kBlockThreads, kind, number, body);
  };
  for (const unsigned last : {7U, 24U, 32U, 40U, 48U, 64U, 72U, 84U, 96U, 120U, 128U, 199U, 255U})
    add('v', last, fmt::format(R"(__asm volatile("" ::: "v{}");)", last));
  for (const unsigned last : {69U, 79U, 89U})
    add('s', last, fmt::format(R"(__asm volatile("" ::: "s{}");)", last));
  for (const unsigned bytes : {8192U, 20'000U, 65'536U})
    add('l', bytes, fmt::format("volatile local char bytes[{}]; bytes[i] = 1;", bytes));
  return source;
}

Outcome clang(Strings arguments) {
  arguments.insert(arguments.begin(),
                   {llvm_tool("clang"), "--target=amdgcn-amd-amdhsa", "-nogpulib", "-O2"});
  return execute(arguments);
}

// More waves are offered than any unit holds, so that the processor's own limit is tested too.
ComputeUnits two_units_of(const std::string& processor) {
  const AmdGeneration generation = amd_generation_of(processor);
  const bool is_gfx125 = processor.starts_with("gfx125");
  const uint32_t simds = generation.major >= 10 && !is_gfx125 ? 2 : 4;
  const uint64_t lds_kib = processor == "gfx950" ? 160 : 64;
  return {generation, 2, simds, 1000, (is_gfx125 ? 320 : lds_kib) << 10};
}

void compare_with_clang(const std::string& processor, unsigned lanes) {
  const std::string object = scratch_folder() / "kernels.o";
  const Outcome built = clang({"-mcpu=" + processor, "-Rpass-analysis=kernel-resource-usage", "-c",
                               lanes == 64 ? "-mwavefrontsize64" : "-mno-wavefrontsize64",
                               write_scratch("kernels.cl", kernels()), "-o", object});
  ASSERT_EQ(built.status, 0) << built.err;
  const std::string bytes = read_file(object);
  const Elf file = Elf::open({bytes.data(), bytes.size()}).value();
  const std::vector<ElfSymbol> symbols = file.symbols(".symtab").value();
  const ComputeUnits units = two_units_of(processor);

  static const std::regex kRemark(R"((Function Name|Occupancy \[waves/SIMD\]): (\w+))");
  const Strings words(std::sregex_token_iterator(built.err.begin(), built.err.end(), kRemark, 2),
                      {});
  ASSERT_EQ(words.size(), 2U * 19);
  for (size_t i = 0; i < words.size(); i += 2) {
    const std::string& name = words[i];
    SCOPED_TRACE(fmt::format("{} on {}, with waves of {}", name, processor, lanes));
    const ElfSymbol& symbol = *std::ranges::find(symbols, name + ".kd", &ElfSymbol::name);
    const auto kernel = symbol.section->data.read<KernelDescriptor>(symbol.value, "it").value();
    const uint64_t waves =
        resident_blocks(units, kernel, kBlockThreads, kernel.lds_bytes) * kBlockThreads / lanes;
    const uint64_t simds = uint64_t{units.count} * units.simds;
    const uint64_t clangs_waves = std::stoul(words[i + 1]);
    EXPECT_LE(waves, clangs_waves * simds);
    // Clang counts the waves of one SIMD. A block lies within four, and must fit whole.
    const uint64_t block_waves = kBlockThreads / lanes;
    const uint64_t whole_blocks = clangs_waves * 4 / block_waves * block_waves * (simds / 4);
    if (name.front() == 'v') {
      EXPECT_EQ(waves, whole_blocks);
    } else {
      // It also ignores that scalar registers and LDS are given out in granules.
      EXPECT_GE(waves + simds, whole_blocks);
    }
  }
}

TEST(Occupancy, IsClangsOnEveryProcessorThatLaunchesCooperatively) {
  int compared = 0;
  for (const std::string& line : split(clang({"--print-supported-cpus"}).err, '\n')) {
    // Generic targets are not GPUs.
    if (!std::regex_match(line, std::regex(R"(\tgfx(9|1\d)\w\w)"))) continue;
    const std::string processor = line.substr(1);
    if (processor.starts_with("gfx1")) compare_with_clang(processor, 32);
    if (!processor.starts_with("gfx125")) compare_with_clang(processor, 64);
    ++compared;
  }
  EXPECT_GE(compared, 33);
}

TEST(Occupancy, GoesByTheGenerationThatAnyFormOfANameGives) {
  const auto digits = [](const char* name) {
    const AmdGeneration generation = amd_generation_of(name);
    return std::array{generation.major, generation.minor, generation.stepping};
  };
  EXPECT_THAT(digits("gfx1250-strict"), ElementsAre(12, 5, 0));
  EXPECT_THAT(digits("amdgcn-amd-amdhsa--gfx1250-strict:xnack+"), ElementsAre(12, 5, 0));
  EXPECT_THAT(digits("gfx90a:sramecc+:xnack-"), ElementsAre(9, 0, 10));
  EXPECT_THAT(digits("gfx9-4-generic:xnack-"), ElementsAre(9, 4, 0));
  EXPECT_THAT(digits("gfx11-generic"), ElementsAre(11, 0, 0));
  EXPECT_THAT(digits("gfx-"), ElementsAre(0, 0, 0));
}

}  // namespace
}  // namespace test
