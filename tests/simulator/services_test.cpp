// AMD's device libraries on each simulated GPU, served by HIP.
#include "conformance/services.h"

#include <numeric>

#include "simulator/hip.h"

namespace test {
namespace {

class HipServices : public testing::TestWithParam<std::string> {
 protected:
  static HipModule load() {
    start_hip(GetParam());
    return HipModule(paths::kConformanceData + std::string("/services.amdgpu"));
  }

  const HipModule module = load();
};

TEST_P(HipServices, EachThreadPrints) {
  testing::internal::CaptureStdout();
  module.run("speak", 2, 70, 0.25);
  const Strings printed = split(testing::internal::GetCapturedStdout(), '\n');
  std::string expected;
  for (unsigned thread = 0; thread < 140; ++thread) expected += line_of_speak(thread, 0.25);
  EXPECT_THAT(printed, testing::UnorderedElementsAreArray(split(expected, '\n')));
}

TEST_P(HipServices, EachThreadAllocates) {
  const std::span<unsigned> sums = shared_array(std::vector<unsigned>(140));
  module.run("sum_on_heap", 2, 70, 10U, sums.data());
  EXPECT_THAT(sums, testing::Each(45U));
}

TEST_P(HipServices, EachThreadHasAStackOfItsOwn) {
  const std::span<unsigned> sums = shared_array(std::vector<unsigned>(140));
  module.run("recurse", 2, 70, 10U, sums.data());
  EXPECT_THAT(sums, testing::Each(55U));
}

TEST_P(HipServices, AGridMeetsAtItsBarrier) {
  std::vector<unsigned> numbers(300);
  std::iota(numbers.begin(), numbers.end(), 0);
  const std::span<unsigned> values = shared_array(numbers);
  module.run_cooperatively("reverse_across_grid", 3, 100, values.data());
  EXPECT_THAT(values, testing::ElementsAreArray(numbers.rbegin(), numbers.rend()));
}

INSTANTIATE_TEST_SUITE_P(Simulator, HipServices, testing::ValuesIn(simulated_gpus()),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace test
