// The fuzz targets on seeded damage to every sample. It shows most under ASan and UBSan.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "fuzz/targets.h"
#include "support/paths.h"

namespace fuzz {
namespace {

class Parser : public testing::TestWithParam<Target> {
 protected:
  void SetUp() override {
    for (const auto& file : std::filesystem::recursive_directory_iterator(test::paths::kSamples)) {
      if (!file.is_regular_file() || file.file_size() > (64 << 10)) continue;
      std::ostringstream bytes;
      bytes << std::ifstream(file.path()).rdbuf();
      if (GetParam().wants(bytes.view()) && GetParam().run(bytes.view()))
        samples.push_back(bytes.str());
    }
    // A folder's order is no part of the seed.
    std::ranges::sort(samples);
    if (samples.empty() && !test::paths::kHaveCuda)
      GTEST_SKIP() << "its samples need a CUDA toolkit";
    ASSERT_FALSE(samples.empty());
  }

  size_t below(size_t limit) { return random() % limit; }

  std::string damaged() {
    std::string bytes = samples[below(samples.size())];
    for (size_t count = 1 + below(4); count > 0; --count) {
      // Headers and tables lie mostly at the two ends.
      const size_t distance = below(std::min<size_t>(bytes.size(), size_t{64} << below(11)));
      const size_t place = below(2) == 0 ? distance : bytes.size() - 1 - distance;
      const size_t length = std::min<size_t>(size_t{1} << below(4), bytes.size() - place);
      const std::array values = {'\0', '\xFF', '\x7F', static_cast<char>(random())};
      bytes.replace(place, length, length, values[below(values.size())]);
    }
    if (below(8) == 0) bytes.resize(below(bytes.size()));
    return bytes;
  }

  std::vector<std::string> samples;
  std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat
};

TEST_P(Parser, AnswersOrRefusesWhateverTheDamage) {
  size_t refused = 0;
  for (int round = 0; round < 500; ++round) refused += GetParam().run(damaged()) ? 0 : 1;
  EXPECT_GT(refused, 15U);
}

INSTANTIATE_TEST_SUITE_P(Damaged, Parser, testing::ValuesIn(targets().begin(), targets().end()),
                         [](const auto& test) { return std::string(test.param.name); });

}  // namespace
}  // namespace fuzz
