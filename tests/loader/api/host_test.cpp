// Programs, launches and lifetimes, on the one backend that really runs everywhere.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <optional>

#include "support/containers.h"
#include "support/files.h"

namespace test {
namespace {

using gpubin::Buffer;
using gpubin::Program;
using std::chrono::milliseconds;

gpubin::Device host() { return gpubin::Device::find("host"); }

int variant_from(const gpubin::Kernel& get_variant) {
  const Buffer<int> out(host(), 1);
  get_variant.launch({}, out);
  return out.read().front();
}

TEST(Host, AKernelsParametersAreNotKnown) {
  EXPECT_EQ(Program(open_sample("llvm/host1.offload"), host()).kernel("sum").parameter_count(),
            GPUBIN_UNKNOWN_COUNT);
}

TEST(Host, PassesMoreArgumentsThanThereAreRegisters) {
  const Buffer<int64_t> out(host(), 1);
  Program(open_sample("llvm/host1.offload"), host())
      .kernel("sum")
      .launch({}, 1L, 10L, 100L, 1000L, 10'000L, 100'000L, 1'000'000L, -10'000'000, out);
  EXPECT_THAT(out.read(), ElementsAre(7'654'321 - 80'000'000));
}

TEST(Host, AnImageThatStaysResidentIsNotTakenForTheNext) {
  for (const int variant : {1, 2, 1}) {
    const Program program(open_sample("llvm/host" + std::to_string(variant) + ".offload"), host());
    EXPECT_EQ(variant_from(program.kernel("get_variant")), variant);
    gpubin::Queue::default_of(host()).finish();
  }
}

TEST(Host, ARegionOfClang23GetsAnArrayOfPointersAndOtherFunctionsDoNot) {
  const Program program(open_sample("llvm/array-region.offload"), host());
  const Buffer<int> value(host(), 1);
  program.kernel("plain").launch({}, value);
  program.kernel("__omp_offloading_1_2_scale_l3").launch({}, 6, value, uint64_t{0});
  EXPECT_THAT(value.read(), ElementsAre(42));
}

TEST(Host, InTheChildOfAForkOldQueuesFailAndAllElseWorks) {
  const gpubin::Kernel kernel =
      Program(open_sample("llvm/host2.offload"), host()).kernel("get_variant");
  std::optional<gpubin::Queue> old = gpubin::Queue::default_of(host());
  ASSERT_EQ(variant_from(kernel), 2);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    EXPECT_THAT(FAILURE(RUNTIME, old->launch(kernel, {}, Buffer<int>(host(), 1))),
                HasSubstr("forked"));
    EXPECT_THAT(FAILURE(RUNTIME, old->finish()), HasSubstr("forked"));
    old.reset();
    EXPECT_EQ(variant_from(kernel), 2);
    _exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Host, NeverClaimsAGpuImage) {
  EXPECT_THAT(FAILURE(INCOMPATIBLE, Program(open_sample("llvm/plain.hipfb"), host())),
              HasSubstr("built for an AMD GPU"));
  FAILURE(NO_GPU_CODE, Program(open_bytes("text"), host()));
}

TEST(Host, AConstantCannotBeWritten) {
  const auto constant =
      Program(open_sample("llvm/host1.offload"), host()).variable<int>("constant");
  EXPECT_THAT(constant.read(), ElementsAre(1));
  EXPECT_THAT(FAILURE(INVALID_ARGUMENT, constant.write({2})), HasSubstr("read-only"));
}

TEST(Buffer, ACopyMustFit) {
  const Buffer<int> buffer(host(), 2);
  EXPECT_THAT(FAILURE(INVALID_ARGUMENT, buffer.write({1, 2, 3})),
              HasSubstr("12 bytes at offset 0 do not fit in a buffer of 8"));
  int value = 0;
  FAILURE(INVALID_ARGUMENT, buffer.read(&value, 1, SIZE_MAX));
  EXPECT_THAT(Buffer<int>(host(), 0).read(), IsEmpty());
}

TEST(Program, ARepeatedKernelComesFromTheFirstBundleAndARepeatedVariableIsAmbiguous) {
  const Program program(open_bytes(sample("llvm/host1.offload") + sample("llvm/host2.offload")),
                        host());
  EXPECT_EQ(variant_from(program.kernel("get_variant")), 1);
  EXPECT_EQ(variant_from(program.module(1).kernel("get_variant")), 2);
  EXPECT_THAT(FAILURE(AMBIGUOUS, program.variable("variant")),
              HasSubstr("bundles 0, 1 each have their own"));
  EXPECT_THAT(program.module(1).variable<int>("variant").read(), ElementsAre(2));
}

TEST(Program, LoadsEachBundleOnce) {
  const Program program(open_sample("llvm/host1.offload"), host());
  program.module(0).variable<int>("variant").write({5});
  EXPECT_EQ(variant_from(program.kernel("get_variant")), 5);
}

TEST(Program, ASlowLoadHoldsUpOnlyThoseWhoNeedItsModule) {
  const Program program(open_bytes(sample("llvm/host1.offload") + sample("llvm/host2.offload")),
                        host());
  program.module(0);
  // The log is written within a load, so its callback can stand for a JIT.
  struct Gate {
    std::promise<void> reached;
    std::promise<void> opened;
  } gate;
  gpubin_set_log_callback(
      [](void* context, const gpubin_log_record*) {
        static_cast<Gate*>(context)->reached.set_value();
        static_cast<Gate*>(context)->opened.get_future().wait();
      },
      &gate);
  const auto slow = std::async(std::launch::async, [&] { program.module(1); });
  gate.reached.get_future().wait();
  auto quick =
      std::async(std::launch::async, [&] { return variant_from(program.kernel("get_variant")); });
  EXPECT_EQ(quick.wait_for(std::chrono::seconds(60)), std::future_status::ready);
  gate.opened.set_value();
  slow.wait();
  gpubin_set_log_callback(nullptr, nullptr);
  EXPECT_EQ(quick.get(), 1);
}

TEST(Program, AMissingNameIsNamed) {
  const Program program(open_sample("llvm/host1.offload"), host());
  EXPECT_THAT(FAILURE(NOT_FOUND, program.kernel("variant")),
              HasSubstr("host1.offload has no kernel \"variant\""));
  FAILURE(NOT_FOUND, program.variable("sum"));
  FAILURE(INVALID_ARGUMENT, program.module(1));
}

// A thousand compressed bundles, each on pages of its own. The kernel `sum` is only in bundle 600.
// A test takes the pages of the others away, so that to unpack one is to crash.
class ManyBundles : public testing::Test {
 protected:
  static constexpr size_t kCount = 1000;
  static constexpr size_t kWanted = 600;
  static constexpr size_t kStride = 64 << 10;

  void SetUp() override {
    ASSERT_NE(memory, MAP_FAILED);
    const auto packed = [](const std::string& image) {
      return compressed_bundle(
          clang_bundle({{std::string("openmp-") + host().info().target, image}}), 3);
    };
    const std::string wanted = packed(sample("llvm/host2.so"));
    const std::string other = packed(bytes_of(open_sample("llvm/openmp-program").image(0, 0)));
    for (size_t i = 0; i < kCount; ++i)
      std::ranges::copy(i == kWanted ? wanted : other, memory + (i * kStride));
  }
  void TearDown() override { munmap(memory, kCount * kStride); }

  Program open() const { return {gpubin::File::borrow(memory, kCount * kStride), host()}; }
  void take_away(size_t first, size_t end) const {
    ASSERT_EQ(mprotect(memory + (first * kStride), (end - first) * kStride, PROT_NONE), 0);
  }

  char* memory = static_cast<char*>(
      mmap(nullptr, kCount* kStride, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
};

size_t loaded_images() {
  const Strings lines = split(read_file("/proc/self/maps"), '\n');
  return static_cast<size_t>(std::ranges::count_if(lines, [](const std::string& line) {
    return line.find("r-xp") != std::string::npos && line.find("gpubin-image") != std::string::npos;
  }));
}

TEST_F(ManyBundles, ASearchStopsAtTheFirstHitLoadsOnlyThatAndIsNotRepeated) {
  const size_t before = loaded_images();
  const Program program = open();
  take_away(kWanted + 1, kCount);
  EXPECT_EQ(program.kernel("sum").module().info().bundle, kWanted);
  take_away(0, kWanted);
  EXPECT_EQ(variant_from(program.kernel("get_variant")), 2);
  EXPECT_EQ(loaded_images() - before, 1U);
}

TEST_F(ManyBundles, AskingOneBundleUnpacksNoOther) {
  const Program program = open();
  take_away(0, kWanted);
  take_away(kWanted + 1, kCount);
  EXPECT_EQ(variant_from(program.module(kWanted).kernel("get_variant")), 2);
}

TEST(Lifetime, AKernelOutlivesAllThatMadeIt) {
  std::optional<gpubin::Kernel> kernel;
  {
    std::string bytes = sample("llvm/host2.offload");
    const gpubin::File file = open_bytes(bytes);
    std::ranges::fill(bytes, '\0');
    kernel = Program(file, host()).kernel("get_variant");
  }
  EXPECT_EQ(variant_from(*kernel), 2);
}

TEST(Lifetime, ALaunchKeepsItsBuffersPastATimeoutAndItsQueue) {
  const Program program(open_sample("llvm/host1.offload"), host());
  const Buffer<int> after(host(), {0});
  std::optional<gpubin::Event> last;
  {
    const gpubin::Queue queue(host());
    // So large that it is unmapped when it is freed.
    const gpubin::Event blocked =
        queue.launch(program.kernel("wait_at_gate"), {}, Buffer<int>(host(), 64 << 20));
    last = queue.launch(program.kernel("get_variant"), {}, after);
    EXPECT_FALSE(blocked.wait_for(milliseconds(5)));
    EXPECT_FALSE(queue.finish_for(milliseconds(0)));
  }
  EXPECT_THAT(after.read(), ElementsAre(0));
  program.variable<int>("gate").write({1});
  last->wait();
  EXPECT_THAT(after.read(), ElementsAre(1));
}

TEST(Lifetime, DroppingABusyQueueDoesNotWait) {
  const Program program(open_sample("llvm/host1.offload"), host());
  const Buffer<int> out(host(), {0});
  gpubin::Queue(host()).launch(program.kernel("wait_at_gate"), {}, out);
  EXPECT_THAT(out.read(), ElementsAre(0));
  program.variable<int>("gate").write({1});
  while (out.read().front() == 0) usleep(1000);
}

TEST(Launch, ASliceStartsInsideItsBuffer) {
  const gpubin::Kernel kernel =
      Program(open_sample("llvm/host2.offload"), host()).kernel("get_variant");
  const Buffer<int> out(host(), {0, 0, 0});
  kernel.launch({}, gpubin::Slice{out, 1});
  EXPECT_THAT(out.read(), ElementsAre(0, 2, 0));
  EXPECT_THAT(FAILURE(INVALID_ARGUMENT, kernel.launch({}, gpubin::Slice{out, 4})),
              HasSubstr("outside a buffer"));
}

}  // namespace
}  // namespace test
