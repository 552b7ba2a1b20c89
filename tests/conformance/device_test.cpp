// What every backend must do.
#include <gmock/gmock.h>

#include <numeric>
#include <thread>

#include "conformance/kernels.h"
#include "conformance/suite.h"

namespace conformance {
namespace {

using gpubin::Buffer;
using testing::Each;
using testing::ElementsAre;

template <class T>
std::vector<T> counting(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{1});
  return values;
}

// These launch nothing, so they hold even where no instruction can run.
using Loading = OnDevice;
RUN_ON(Loading, "all");

TEST_P(Loading, EveryKernelOfTheChosenImageIsFound) {
  const gpubin::Module module = program.module(0);
  EXPECT_STREQ(module.info().refusals, "");
  const gpubin::Image image = file.image(0, module.info().image);
  ASSERT_GE(image.info().kernel_count, 5U);
  for (size_t i = 0; i < image.info().kernel_count; ++i)
    EXPECT_NO_THROW(module.kernel(image.kernel(i).name));
}

TEST_P(Loading, EachLoadStartsAVariableAfresh) {
  const auto state = program.variable<uint32_t>("state");
  EXPECT_THAT(state.read(), ElementsAre(7));
  state.write({9});
  EXPECT_THAT(gpubin::Program(file, device).variable<uint32_t>("state").read(), ElementsAre(7));
  EXPECT_THAT(state.read(), ElementsAre(9));
}

TEST_P(Loading, CopiesOfAnySizeAndAlignmentComeBack) {
  for (const size_t size : {1U, 7U, 4096U, 3'000'001U}) {
    std::vector<uint8_t> expected = counting<uint8_t>(size + 3);
    const Buffer<uint8_t> buffer(device, expected);
    const std::vector<uint8_t> patch(size, 0xEE);
    buffer.write(patch.data(), size, 1);
    std::ranges::copy(patch, expected.begin() + 1);
    EXPECT_TRUE(buffer.read() == expected) << size << " bytes";
  }
}

TEST_P(Loading, ACopyCanComeFromReadOnlyMemory) {
  static constexpr std::array<uint32_t, 1 << 16> kConstant = {1, 2, 3};
  const Buffer<uint32_t> buffer(device, kConstant.size());
  buffer.write(kConstant.data(), kConstant.size());
  EXPECT_TRUE(std::ranges::equal(buffer.read(), kConstant));
}

TEST_P(Loading, AnImpossibleAllocationIsOutOfMemory) {
  gpubin_buffer* buffer = nullptr;
  EXPECT_EQ(gpubin_buffer_allocate(device.get(), size_t{1} << 60, &buffer),
            GPUBIN_ERROR_OUT_OF_MEMORY);
}

using Launching = OnDevice;
RUN_ON(Launching, "all");

TEST_P(Launching, TheImageThatRunsIsTheOneChosen) {
  const size_t chosen = gpubin::Selection(file, device).candidate(0, 0).image;
  EXPECT_EQ(reported_image(program, device), file.label(0, chosen).target);
}

TEST_P(Launching, ConstructorsHaveRunInTheOrderOfTheirPriorities) {
  const gpubin::Program loaded(gpubin::File::open(data_folder() / "constructors.offload"), device);
  EXPECT_THAT(loaded.variable<uint32_t>("digits").read(), ElementsAre(123));
}

TEST_P(Launching, ConstructorsAreUndoneInReverseOnceTheLastHandleIsReleased) {
  const Buffer<uint32_t> digits(device, {0});
  {
    const auto farewell =
        gpubin::Program(gpubin::File::open(data_folder() / "constructors.offload"), device)
            .variable<uint64_t>("farewell");
    farewell.write({digits.address()});
    EXPECT_THAT(digits.read(), ElementsAre(0));
  }
  EXPECT_THAT(digits.read(), ElementsAre(321));
}

TEST_P(Launching, AxpyIsRightInEveryElement) {
  constexpr uint32_t kCount = 100'003;
  const Buffer<int32_t> x(device, counting<int32_t>(kCount));
  const Buffer<int32_t> y(device, std::vector<int32_t>(kCount, 5));
  program.kernel("axpy").launch({.grid = 17, .block = 96}, kCount, -3, x, y);
  std::vector<int32_t> expected = counting<int32_t>(kCount);
  for (int32_t& value : expected) value = 5 - (3 * value);
  EXPECT_TRUE(y.read() == expected);
}

TEST_P(Launching, LaunchesRunInOrderEvenPastTheQueuesDepth) {
  const gpubin::Queue queue(device);
  const gpubin::Kernel fold = program.kernel("fold_into_state");
  uint32_t expected = 7;
  for (uint32_t i = 0; i < 1000; ++i) {
    queue.launch(fold, {}, i);
    expected = (expected * 31) + i;
  }
  queue.finish();
  EXPECT_THAT(program.variable<uint32_t>("state").read(), ElementsAre(expected));
}

TEST_P(Launching, AWaitTimesOutAndCanBeRepeated) {
  constexpr uint32_t kRounds = 1 << 22;
  const uint32_t rounds = device.info().is_gpu != 0 ? kRounds : 64 * kRounds;
  const Buffer<uint32_t> out(device, {0});
  const gpubin::Event done =
      gpubin::Queue(device).launch(program.kernel("keep_busy"), {}, rounds, out);
  EXPECT_FALSE(done.wait_for(std::chrono::microseconds(10)));
  ASSERT_TRUE(done.wait_for(std::chrono::seconds(60)));
  EXPECT_THAT(out.read(), ElementsAre(rounds));
}

TEST_P(Launching, AKernelGetsItsScratchMemory) {
  const Buffer<uint32_t> out(device, {0});
  program.kernel("use_scratch").launch({}, 299U, out);
  EXPECT_THAT(out.read(), ElementsAre(299 * 299));
}

TEST_P(Launching, ThreadsShareAProgram) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int32_t a = 1; a <= 4; ++a) {
    threads.emplace_back([this, a] {
      const gpubin::Queue queue(device);
      const Buffer<int32_t> x(device, std::vector<int32_t>(64, 1));
      const Buffer<int32_t> y(device, std::vector<int32_t>(64, 0));
      for (int i = 0; i < 100; ++i)
        queue.launch(program.kernel("axpy"), {.block = 64}, 64U, a, x, y);
      queue.finish();
      EXPECT_THAT(y.read(), Each(100 * a));
    });
  }
}

using LaunchingOnAGpu = OnDevice;
RUN_ON(LaunchingOnAGpu, "gpus");

TEST_P(LaunchingOnAGpu, ArgumentsOfEverySizeArrive) {
  const Buffer<double> out(device, 5);
  program.kernel("echo_arguments").launch({}, int8_t{-3}, Pair{4, 0.125}, int16_t{-300}, 2.5F, out);
  EXPECT_THAT(out.read(), ElementsAre(-3, 4, 0.125, -300, 2.5));
}

TEST_P(LaunchingOnAGpu, EveryThreadOfAThreeDimensionalGridRunsOnce) {
  const Buffer<uint32_t> shape(device, 6);
  const Buffer<uint32_t> visits(device, std::vector<uint32_t>(size_t{2} * 3 * 4 * 5 * 6 * 7, 0));
  program.kernel("report_geometry").launch({.grid = {2, 3, 4}, .block = {5, 6, 7}}, shape, visits);
  EXPECT_THAT(shape.read(), ElementsAre(2, 3, 4, 5, 6, 7));
  EXPECT_THAT(visits.read(), Each(1));
}

TEST_P(LaunchingOnAGpu, AGridThatIsTallIsRightOrIsRefused) {
  const Buffer<uint32_t> last(device, {0});
  const gpubin::Kernel kernel = program.kernel("find_last_row");
  kernel.launch({.grid = {1, 65'535}}, last);
  EXPECT_THAT(last.read(), ElementsAre(65'534));
  try {
    kernel.launch({.grid = {1, 70'000}}, last);
    EXPECT_THAT(last.read(), ElementsAre(69'999));
  } catch (const gpubin::Error& error) {
    EXPECT_THAT(error.what(), testing::HasSubstr("70000 blocks along y"));
  }
}

TEST_P(LaunchingOnAGpu, DynamicSharedMemoryIsThere) {
  // The second is past the 48 KiB that NVIDIA gives unasked.
  for (const uint32_t count : {100U, 15'000U}) {
    std::vector<uint32_t> expected = counting<uint32_t>(count);
    const Buffer<uint32_t> values(device, expected);
    program.kernel("reverse_in_shared")
        .launch({.block = 128, .shared_bytes = count * sizeof(uint32_t)}, count, values);
    std::ranges::reverse(expected);
    EXPECT_TRUE(values.read() == expected) << count << " words";
  }
}

}  // namespace
}  // namespace conformance
