// Our services, beside those of HIP and libomptarget on the same simulated GPU.
#include <dlfcn.h>
#include <hsa/hsa_ext_amd.h>

#include <bit>
#include <filesystem>
#include <future>
#include <mutex>
#include <set>
#include <thread>

#include "backends/amdgpu/dispatch.h"
#include "backends/amdgpu/machine.h"
#include "backends/amdgpu/output.h"
#include "conformance/regions.h"

namespace test {
namespace {

using gpubin::Buffer;
using gpubin::Program;
using testing::EndsWith;
using testing::StartsWith;

Outcome run_by_vendor(const std::string& path, const std::string& argument = "") {
  return execute({paths::kOnAmd, "gfx906", path, argument},
                 {{"OMP_TARGET_OFFLOAD", "MANDATORY"}, {"LD_LIBRARY_PATH", paths::kOpenMp19}});
}

Strings sorted_lines(const std::string& text) {
  Strings lines = split(text, '\n');
  std::ranges::sort(lines);
  return lines;
}

gpubin::File open_services(const std::string& name = "services") {
  return gpubin::File::open(conformance_file(name + ".amdgpu"));
}

ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

// The agent whose memory ROCr says that the address is in.
uint64_t owner_of(uint64_t address) {
  auto* ask = reinterpret_cast<decltype(&hsa_amd_pointer_info)>(
      dlsym(dlopen("libhsa-runtime64.so.1", RTLD_NOW), "hsa_amd_pointer_info"));
  hsa_amd_pointer_info_t info{};
  info.size = sizeof info;
  EXPECT_EQ(ask(std::bit_cast<void*>(address), &info, nullptr, nullptr, nullptr),
            HSA_STATUS_SUCCESS);
  return info.agentOwner.handle;
}

TEST(AmdServices, PrintfGivesTheSameBytesAndLengthsAsUnderHip) {
  const gpubin::Device device = start_gpu("gfx906");
  const Outcome hip = run_by_vendor(sample_path("simulator/hip_program"), "conversions");
  ASSERT_EQ(hip.status, 0) << hip.err;
  ASSERT_EQ(sorted_lines(hip.out).size(), 1000U);

  Output output;
  const Buffer<int> lengths(device, 200);
  Program(open_sample("simulator/hip_program"), device)
      .kernel("show_conversions")
      .launch({.grid = 2, .block = 100}, lengths);
  for (int i = 0; const int length : lengths.read())
    output.out += std::to_string(i++) + ": length " + std::to_string(length) + "\n";
  EXPECT_EQ(sorted_lines(output.out), sorted_lines(hip.out));
  EXPECT_EQ(output.device, device.get());
}

TEST(AmdServices, AFailedAssertSaysWhatItSaysUnderHipEvenWithoutOptimisation) {
  const gpubin::Device device = start_gpu("gfx906");
  for (const char* name : {"simulator/hip_program", "simulator/hip_program-O0"}) {
    const Output output;
    EXPECT_THAT(
        FAILURE(RUNTIME, Program(open_sample(name), device).kernel("insist").launch({}, 2).wait()),
        HasSubstr("as a failed assert does"));
    EXPECT_THAT(output.err, EndsWith("assertion `value == 1' failed.\n"));
    EXPECT_THAT(run_by_vendor(sample_path(name), "assert").err, StartsWith(output.err));
    EXPECT_EQ(output.out, "");
  }
}

TEST(AmdServices, TheCommandLineGivesAFailedAssertsTextAndStatus2) {
  const Outcome ran = gpubin_cli({"run", conformance_file("services.amdgpu"), "insist", "i32=2"},
                                 {{"KFD_DOUBLE_GPUS", "gfx906"}});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("Assertion `value == 1` failed."));
}

TEST(AmdServices, AGridOfHipsOwnCooperativeGroupsMeetsAtItsBarrier) {
  const gpubin::Device device = start_gpu("gfx906");
  const Buffer<int> values(device, {1, 2, 3, 4, 5, 6});
  Program(open_sample("simulator/hip_program"), device)
      .kernel("reverse_across_grid")
      .launch({.grid = 3, .block = 2}, values);
  EXPECT_THAT(values.read(), ElementsAre(6, 5, 4, 3, 2, 1));
}

TEST(AmdServices, OpenMpRegionsGiveWhatLibomptargetGives) {
  const gpubin::Device device = start_gpu("gfx906");
  const Outcome theirs = run_by_vendor(conformance_file("regions.amdgpu"));
  ASSERT_EQ(theirs.status, 0) << theirs.err;

  const conformance::Regions regions(open_services("regions"), device);
  std::string ours;
  for (const auto& numbers :
       {regions.squares({.grid = 4, .block = 256}), regions.facts(192), regions.runs(9)}) {
    for (const int64_t number : numbers) ours += std::to_string(number) + " ";
  }
  ours += std::to_string(regions.sum({.grid = 40, .block = 256}, 10'000).read().front()) + "\n";
  EXPECT_EQ(ours, theirs.out);
}

TEST(AmdServices, ARegionIsToldTheNumberOfItsDevice) {
  start_gpu("gfx1030,gfx906");
  const conformance::Regions regions(open_services("regions"), gpubin::Device::find("gfx906"));
  EXPECT_EQ(regions.facts(64).at(2), 1);
}

TEST(AmdServices, OnlyAQueueWhoseKernelMayCallTheHostHasAThread) {
  const gpubin::Device device = start_gpu("gfx906");
  const Program program(open_services(), device);
  const conformance::Regions regions(open_services("regions"), device);
  const Buffer<uint32_t> out(device, {0});
  const gpubin::Queue queue = gpubin::Queue::default_of(device);
  // Each direction of the simulated DMA engine gets a thread with its first copy.
  out.read();
  const ptrdiff_t before = thread_count();
  program.kernel("shapes::fill(unsigned int*)").launch({}, out).wait();
  // Like every region, this one lists all the hidden arguments that there are.
  regions.squares({});
  EXPECT_EQ(thread_count(), before);
  program.kernel("insist").launch({}, 1).wait();
  EXPECT_EQ(thread_count(), before + 1);
}

TEST(AmdServices, WithoutAtomicsOnlyBufferedPrintfWorks) {
  const gpubin::Device device = start_gpu("gfx906", {{"KFD_DOUBLE_NO_ATOMICS", "1"}});
  const Program program(open_services(), device);
  EXPECT_THAT(FAILURE(UNSUPPORTED, program.kernel("insist").launch({}, 1)),
              HasSubstr("cannot serve printf or assert"));
  EXPECT_THAT(FAILURE(UNSUPPORTED, program.kernel("sum_on_heap").launch({}, 1, 0ULL)),
              HasSubstr("cannot serve malloc"));
  program.kernel("insist").launch({.without_services = true}, 1).wait();

  const Output output;
  Program(open_services("buffered"), device).kernel("speak").launch({}, 1.0).wait();
  EXPECT_EQ(output.out, "thread    0 is even: +0.000 0\n");
}

// The hook looks at what the kernel would read, while later launches are already queued.
TEST(AmdServices, OnRocr63EachGridThatCountsInMemoryFindsItsSizeInTheGpusOwn) {
  start_gpu("gfx942,gfx1100", {{"KFD_DOUBLE_NO_ATOMICS", "1"}});
  for (const char* target : {"gfx942", "gfx1100"}) {
    const gpubin::Device device = gpubin::Device::find(target);
    std::promise<void> queued;
    std::vector<std::pair<uint32_t, uint32_t>> seen;
    kfd_double::set_dispatch_hook(
        [&, all_queued = queued.get_future().share()](const kfd_double::Dispatch& dispatch) {
          all_queued.wait();
          // hidden_multigrid_sync_arg is the twelfth hidden word. In mg_info, the counter is at 32
          // and num_wg at 40.
          const auto address = peek<uint64_t>(std::string(dispatch.kernargs, 8 + 96), 8 + 88);
          if (address == 0) return kfd_double::Then::Skip;
          EXPECT_EQ(owner_of(address), device.info().native);
          const auto info = Buffer<uint32_t>::wrap(device, std::bit_cast<uint32_t*>(address), 11);
          const std::vector<uint32_t> words = info.read();
          EXPECT_EQ(words[8], 0U);
          seen.emplace_back(dispatch.packet.grid_size_x / 64, words[10]);
          info.write(std::vector<uint32_t>(11, 0xFFFF));
          return kfd_double::Then::Skip;
        });
    const gpubin::Kernel reverse = Program(open_services(), device).kernel("reverse_across_grid");
    const std::array queues = {gpubin::Queue(device), gpubin::Queue(device)};
    for (const size_t blocks : {1U, 2U, 3U, 4U})
      queues.at(blocks % 2).launch(reverse, {.grid = {blocks, 2}, .block = 64}, 0ULL);
    queued.set_value();
    for (const gpubin::Queue& queue : queues) queue.finish();
    using testing::Pair;
    EXPECT_THAT(seen, UnorderedElementsAre(Pair(1, 2), Pair(2, 4), Pair(3, 6), Pair(4, 8)))
        << target;
  }
}

TEST(AmdServices, TheKernelThatSetsTheBarrierLoadsOnEachGenerationThatNeedsIt) {
  start_gpu("gfx90a,gfx1030");
  for (const char* target : {"gfx90a", "gfx1030"}) {
    int dispatches = 0;
    kfd_double::set_dispatch_hook([&](const kfd_double::Dispatch&) {
      ++dispatches;
      return kfd_double::Then::Skip;
    });
    Program(open_services(), gpubin::Device::find(target))
        .kernel("reverse_across_grid")
        .launch({}, 0ULL)
        .wait();
    EXPECT_EQ(dispatches, 2) << target;
  }
}

// The double serves each ring, which has scratch memory of its own, on a thread of its own.
TEST(AmdServices, OnRocr63TheQueuesOfAnMi300ShareTheScratchOfTheDefaultStack) {
  const gpubin::Device device = start_gpu("gfx942");
  const gpubin::Kernel recurse = Program(open_services(), device).kernel("recurse");
  std::mutex mutex;
  std::set<std::thread::id> rings;
  std::set<uint32_t> stacks;
  kfd_double::set_dispatch_hook([&](const kfd_double::Dispatch& dispatch) {
    const std::scoped_lock lock(mutex);
    rings.insert(std::this_thread::get_id());
    stacks.insert(dispatch.packet.private_segment_size -
                  peek<uint32_t>(std::string(dispatch.descriptor, 64), 4));
    return kfd_double::Then::Skip;
  });
  const std::array queues = {gpubin::Queue(device), gpubin::Queue(device), gpubin::Queue(device)};
  const auto run_on_each_queue = [&] {
    rings.clear();
    stacks.clear();
    for (const gpubin::Queue& queue : queues) queue.launch(recurse, {.grid = 5000}, 1U, 0ULL);
    for (const gpubin::Queue& queue : queues) queue.finish();
  };
  run_on_each_queue();
  EXPECT_EQ(rings.size(), 1U);
  EXPECT_THAT(stacks, ElementsAre(16 << 10));
  device.set_limit(GPUBIN_LIMIT_STACK, 1024);
  run_on_each_queue();
  EXPECT_EQ(rings.size(), 3U);
  EXPECT_THAT(stacks, ElementsAre(1024));
}

TEST(AmdServices, OnRocr63AKernelThatKeepsTheDefaultStackDoesNotStopOtherQueues) {
  const gpubin::Device device = start_gpu("gfx942");
  const gpubin::Kernel recurse = Program(open_services(), device).kernel("recurse");
  std::promise<void> first_began;
  std::promise<void> second_ended;
  kfd_double::set_dispatch_hook([&](const kfd_double::Dispatch& dispatch) {
    if (dispatch.packet.grid_size_x == 1) {
      first_began.set_value();
      second_ended.get_future().wait();
    }
    return kfd_double::Then::Skip;
  });
  const gpubin::Event first = gpubin::Queue(device).launch(recurse, {.grid = 1}, 1U, 0ULL);
  first_began.get_future().wait();
  EXPECT_TRUE(recurse.launch({.grid = 2}, 1U, 0ULL).wait_for(std::chrono::seconds(60)));
  second_ended.set_value();
  first.wait();
}

TEST(AmdServices, ACopyBehindAKernelThatTrapsNeverRuns) {
  const gpubin::Device device = start_gpu("gfx906");
  const Output output;
  const gpubin::Queue queue(device);
  const Buffer<int> buffer(device, {5});
  std::promise<void> queued;
  kfd_double::set_dispatch_hook([&](const kfd_double::Dispatch&) {
    queued.get_future().wait();
    return kfd_double::Then::Execute;
  });
  queue.launch(Program(open_services(), device).kernel("insist"), {}, 2);
  int value = 0;
  const gpubin::Event copied = queue.read(buffer, &value, 1);
  queued.set_value();
  EXPECT_THAT(FAILURE(RUNTIME, copied.wait()), HasSubstr("kernel \"insist\" failed"));
  EXPECT_EQ(value, 0);
  EXPECT_THAT(buffer.read(), ElementsAre(5));
}

}  // namespace
}  // namespace test
