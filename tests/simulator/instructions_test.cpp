// Each simulated GPU beside the CPU, on the same source.
#include <dlfcn.h>

#include <bit>
#include <limits>
#include <random>

#include "simulator/cases.h"
#include "simulator/hip.h"

namespace test {
namespace {

// A third are random bits, a third are at the edge of some type, and a third are modest numbers.
std::vector<uint64_t> make_inputs() {
  using Float = std::numeric_limits<float>;
  using Double = std::numeric_limits<double>;
  std::vector<uint64_t> edges = {0, 0x3C00, 0x7C00, 0xFC00, 0x7E00};  // Those of half precision.
  for (const unsigned bit : {1U, 7U, 8U, 15U, 16U, 24U, 31U, 32U, 63U}) {
    const uint64_t power = uint64_t{1} << bit;
    edges.insert(edges.end(), {power, power - 1, -power, 1 - power});
  }
  for (const float x : {Float::infinity(), Float::max(), Float::min(), Float::quiet_NaN(), 2.5F})
    edges.insert(edges.end(), {std::bit_cast<uint32_t>(x), std::bit_cast<uint32_t>(-x)});
  for (const double x :
       {Double::infinity(), Double::max(), Double::min(), Double::quiet_NaN(), 2.5})
    edges.insert(edges.end(), {std::bit_cast<uint64_t>(x), std::bit_cast<uint64_t>(-x)});

  std::mt19937_64 random(906);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  std::uniform_real_distribution<double> modest(-300, 300);
  std::vector<uint64_t> inputs(size_t{3} * kCaseItems);
  for (uint64_t& input : inputs) {
    // A float is the low half of its word, so one word can be modest in both precisions.
    const uint64_t high = std::bit_cast<uint64_t>(modest(random)) >> 32 << 32;
    const std::array choices = {random(), edges[random() % edges.size()],
                                high | std::bit_cast<uint32_t>(static_cast<float>(modest(random)))};
    input = choices[random() % choices.size()];
  }
  return inputs;
}

// `build` is as in "gfx1100_wave64".
void compare_with_cpu(const std::string& build, size_t every = 1) {
  static void* const host = dlopen(sample_path("simulator/cases.so").c_str(), RTLD_NOW);
  ASSERT_NE(host, nullptr) << dlerror();
  const uint32_t lanes = build.starts_with("gfx1") && !build.ends_with("wave64") ? 32 : 64;
  // LLVM's supportsWaveWideBPermute() says which generation permutes within halves.
  reinterpret_cast<decltype(&set_wave)>(dlsym(host, "set_wave"))(
      lanes, build.starts_with("gfx11") ? 32 : lanes);
  const auto* cases = static_cast<const Case*>(dlsym(host, "cases"));

  const HipModule module = load_cases(build);
  const std::span<uint64_t> in = shared_array(make_inputs());
  const std::span<uint64_t> out = shared_array(std::vector<uint64_t>(kCaseItems));
  size_t count = 0;
  for (; cases[count].name; ++count) {
    const Case& one = cases[count];
    // Unoptimised code leaves little to the scalar unit, and is slow with a wave for each item.
    if (count % every != 0 || (one.in_a_wave != 0 && build.ends_with("O0"))) continue;
    const unsigned block = one.in_a_wave != 0 ? 1 : unsigned{kCaseBlock};
    std::ranges::fill(out, 0xA5A5A5A5);
    module.run(one.name, kCaseItems / block, block, in.data(), out.data());
    for (size_t i = 0; i < kCaseItems; ++i) {
      EXPECT_EQ(out[i], one.expected(in.data(), static_cast<uint32_t>(i)))
          << one.name << std::hex << " of " << in[3 * i] << ", " << in[(3 * i) + 1] << " and "
          << in[(3 * i) + 2];
      if (out[i] != one.expected(in.data(), static_cast<uint32_t>(i))) break;
    }
  }
  EXPECT_GT(count, 300U);
}

class Instructions : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { start_hip(GetParam().substr(0, GetParam().find('_'))); }
};

TEST_P(Instructions, ComputeWhatTheCpuDoes) { compare_with_cpu(GetParam()); }

TEST_P(Instructions, EachWorkItemHasItsOwnIds) {
  std::vector<uint64_t> expected = {0};
  for (uint64_t group = 0; group < uint64_t{2} * 3 * 2; ++group) {
    for (uint64_t item = 0; item < uint64_t{4} * 3 * 5; ++item) {
      uint64_t packed = 0;
      for (const uint64_t id :
           {group % 2, group / 2 % 3, group / 6, item % 4, item / 4 % 3, item / 12})
        packed = packed << 8 | id;
      expected.push_back(packed);
    }
  }
  const std::span<uint64_t> out = shared_array(std::vector<uint64_t>(expected.size()));
  load_cases(GetParam()).run("report_ids", {2, 3, 2}, {4, 3, 5}, nullptr, out.data());
  expected[0] = expected.size() - 1;
  std::ranges::sort(expected);
  std::ranges::sort(out);
  EXPECT_THAT(out, testing::ElementsAreArray(expected));
}

Strings builds() {
  Strings names = {"gfx906_clang15", "gfx90a_preloaded", "gfx942_preloaded", "gfx1100_wave64",
                   "gfx1201_wave64"};
  for (const std::string& gpu : simulated_gpus()) {
    for (const char* build : {"_clang19", "_clang22", "_clang22_O0"}) names.push_back(gpu + build);
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(Simulator, Instructions, testing::ValuesIn(builds()),
                         [](const auto& test) { return test.param; });

TEST(Simulator, OneProcessHasGpusOfEveryKind) {
  start_hip("gfx906,gfx90a,gfx942,gfx1100,gfx1201");
  for (int device = 0; const std::string& gpu : simulated_gpus()) {
    HIP(hipSetDevice(device++));
    compare_with_cpu(gpu + "_clang22", /*every=*/11);
  }
}

}  // namespace
}  // namespace test
