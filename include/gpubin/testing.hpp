// A GoogleTest fixture that runs each test on every device that can run a file.
//
//   GPUBIN_SUITE_ON_EACH_DEVICE(Solver, "libsolver.so");
//
//   TEST_P(Solver, Scales) {
//     const gpubin::Buffer<float> y(device(), {1, 2});
//     program().kernel("scale").launch({.block = 2}, y, 2.0f, 2);
//     EXPECT_EQ(y.read(), (std::vector<float>{2, 4}));
//   }
//
// Where no device can, the tests are skipped with the reason. With GPUBIN_REQUIRE_GPU=1 they fail
// unless a GPU can. A file that cannot be read always fails them.
#ifndef GPUBIN_TESTING_HPP
#define GPUBIN_TESTING_HPP

#include <gtest/gtest.h>

#include <gpubin/detail/placement.hpp>

namespace gpubin::testing {

// A fixture that overrides SetUp() must call this one's first, and stop if IsSkipped() or
// HasFatalFailure().
class KernelTest : public ::testing::TestWithParam<Placement> {
 protected:
  void SetUp() override {
    const Placement& placement = GetParam();
    if (placement.is_failure) FAIL() << placement.reason;
    if (!placement.device) GTEST_SKIP() << placement.reason;
    const SelectOptions& options = placement.options;
    program_.emplace(file(), device(), options);
    RecordProperty("gpubin_device", device().info().target);
    RecordProperty("gpubin_selection", Selection(file(), device(), options).info().explanation);
  }

  // NOLINTBEGIN(bugprone-unchecked-optional-access): no test runs unless SetUp() found them.
  static const File& file() { return GetParam().file.value(); }
  static Device device() { return GetParam().device.value(); }
  // Each test has its own, so variables start afresh.
  const Program& program() const { return program_.value(); }
  // NOLINTEND(bugprone-unchecked-optional-access)

 private:
  std::optional<Program> program_;
};

inline std::string name_of(const ::testing::TestParamInfo<Placement>& test) {
  return test.param.name;
}

}  // namespace gpubin::testing

// For a fixture of your own that derives from KernelTest.
#define GPUBIN_INSTANTIATE_SUITE(suite, source, each_image, options)          \
  INSTANTIATE_TEST_SUITE_P(, suite,                                           \
                           ::testing::ValuesIn(::gpubin::testing::placements( \
                               [] { return source; }, each_image, options)),  \
                           ::gpubin::testing::name_of)

// Each declares the suite too. `source` is a path or a gpubin::File.
#define GPUBIN_SUITE_ON_EACH_DEVICE(suite, source)                                      \
  using suite = ::gpubin::testing::KernelTest; /* NOLINT(bugprone-macro-parentheses) */ \
  GPUBIN_INSTANTIATE_SUITE(suite, source, false, {})

// Once for every image that each device can run, not only for its best.
#define GPUBIN_SUITE_ON_EACH_IMAGE(suite, source)                                       \
  using suite = ::gpubin::testing::KernelTest; /* NOLINT(bugprone-macro-parentheses) */ \
  GPUBIN_INSTANTIATE_SUITE(suite, source, true, {})

#endif  // GPUBIN_TESTING_HPP
