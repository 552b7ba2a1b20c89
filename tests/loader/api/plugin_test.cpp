// Finding and starting plugins, with some that go wrong.
#include <dlfcn.h>
#include <gpubin/backend.h>

#include "support/containers.h"
#include "support/process.h"

namespace test {
namespace {

void add_fake_plugins() {
  set_up_machine(
      {{"GPUBIN_BACKEND_PATH", std::string("/no/such/folder:") + paths::kDoubles + "/plugins"}});
}

std::string reason_of(const std::string& backend) {
  return FAILURE(NO_DEVICE, gpubin::Device::find(backend));
}

TEST(Plugins, OneThatIsBrokenSaysWhyAndLeavesTheOthersWorking) {
  add_fake_plugins();
  EXPECT_EQ(reason_of("failing"), "failing has no device: its driver is \\x1b[31masleep");
  EXPECT_THAT(reason_of("futuristic"), HasSubstr("does not support plugin ABI version 1"));
  EXPECT_THAT(reason_of("nameless"), HasSubstr("does not export gpubin_backend_query"));
  EXPECT_THAT(reason_of("short"),
              HasSubstr("lacks entries that every backend must have: launch, wait"));
  EXPECT_STREQ(gpubin::devices().back().info().backend, "host");
}

TEST(Plugins, AFileThatIsNoLibraryIsNamed) {
  const std::string path = write_scratch("gpubin-junk.so", std::string(100, 'x'));
  set_up_machine({{"GPUBIN_BACKEND_PATH", scratch_folder()}});
  EXPECT_THAT(reason_of("junk"), AllOf(HasSubstr(path), HasSubstr("invalid ELF header")));
}

TEST(Plugins, NoneIsOpenedUntilItsDeviceIsAskedFor) {
  add_fake_plugins();
  const auto is_open = [] {
    return read_file("/proc/self/maps").find("gpubin-reticent.so") != std::string::npos;
  };
  ranking(open_sample("llvm/plain.hipfb"), "gfx906");
  gpubin::Device::find("host");
  EXPECT_FALSE(is_open());
  gpubin::Device::find("reticent");
  EXPECT_TRUE(is_open());
}

TEST(Plugins, AFeatureThatIsNotReportedIsLeftToTheRuntimeAndItsAnswerIsKept) {
  add_fake_plugins();
  const gpubin::Device device = gpubin::Device::find("reticent");
  ASSERT_STREQ(device.info().target, "gfx906");
  const gpubin::File file = open_bytes(hip_bundle({"gfx906:xnack+", "gfx906:xnack-"}));
  const gpubin::Selection selection(file, device);
  EXPECT_EQ(selection.candidate(0, 0).uncertain, 1U);
  EXPECT_THAT(selection.info().explanation,
              AllOf(HasSubstr("may run"), HasSubstr("does not report")));

  const gpubin::Module module = gpubin::Program(file, device).module(0);
  EXPECT_EQ(module.info().image, 1U);
  EXPECT_THAT(module.info().refusals,
              AllOf(HasSubstr("gfx906:xnack+"), HasSubstr("xnack is off here")));
}

TEST(Plugins, OneThatStatesNoCapabilityRefusesEachByName) {
  add_fake_plugins();
  const gpubin::Device device = gpubin::Device::find("reticent");
  EXPECT_EQ(device.info().capabilities, 0U);
  EXPECT_EQ(FAILURE(UNSUPPORTED, device.set_limit(GPUBIN_LIMIT_STACK, 4096)),
            "the reticent plugin cannot set the size of the stack or the heap on gfx906");
}

TEST(Plugins, AKernelHandleGivesTheParametersThatItsImageRecords) {
  add_fake_plugins();
  const gpubin::Program program(open_bytes(hip_bundle({"gfx906:xnack-"})),
                                gpubin::Device::find("reticent"));
  const gpubin::Kernel hungry = program.kernel("hungry");
  ASSERT_EQ(hungry.parameter_count(), 3U);
  EXPECT_EQ(hungry.parameter(1).offset, 8U);
  EXPECT_STREQ(hungry.parameter(1).kind, "global_buffer");
  EXPECT_EQ(hungry.parameter(2).size, sizeof(int16_t));
  EXPECT_THROW(hungry.parameter(3), gpubin::Error);
}

// These play a loader that is older or newer than our host plugin.
class HostPlugin : public testing::Test {
 protected:
  HostPlugin() {
    size_t count = 0;
    table.start(&count, sink);
  }

  static const gpubin_backend& open() {
    const auto path =
        std::filesystem::path(paths::kProgram).parent_path() / "../lib/gpubin/gpubin-host.so";
    void* query = dlsym(dlopen(path.c_str(), RTLD_NOW), "gpubin_backend_query");
    return *reinterpret_cast<decltype(&gpubin_backend_query)>(query)(GPUBIN_BACKEND_ABI_VERSION);
  }

  const gpubin_backend& table = open();
  gpubin_backend_sink sink{nullptr, [](void*, const char*) {}};
};

TEST_F(HostPlugin, WritesNothingBeyondTheStructOfAnOlderLoader) {
  gpubin_backend_device_info info{};
  info.struct_size = offsetof(gpubin_backend_device_info, capabilities);
  table.describe_device(0, &info);
  EXPECT_NE(info.name, nullptr);
  EXPECT_TRUE(GPUBIN_BACKEND_HAS_FIELD(&info, native));
  EXPECT_FALSE(GPUBIN_BACKEND_HAS_FIELD(&info, capabilities));
  EXPECT_EQ(info.capabilities, 0U);
}

TEST_F(HostPlugin, RefusesAFlagOrAFieldOfANewerLoaderAndIgnoresThoseThatAnOlderOneLacks) {
  gpubin_backend_device_info info{};
  info.struct_size = sizeof info;
  table.describe_device(0, &info);
  gpubin_backend_queue* queue = nullptr;
  gpubin_backend_event* event = nullptr;
  ASSERT_EQ(table.create_queue(info.device, &queue, sink), GPUBIN_OK);
  ASSERT_EQ(table.create_event(queue, &event, sink), GPUBIN_OK);

  struct {
    gpubin_backend_launch launch;
    uint64_t newer_field;
  } request{};
  request.launch.kernel = reinterpret_cast<gpubin_backend_kernel*>(+[] {});
  const auto launch = [&](size_t size, uint64_t flags, uint64_t newer_field) {
    request.launch.struct_size = size;
    request.launch.flags = flags;
    request.newer_field = newer_field;
    const gpubin_status status = table.launch(event, &request.launch, sink);
    return status == GPUBIN_OK ? table.wait(event, GPUBIN_FOREVER, sink) : status;
  };
  EXPECT_EQ(launch(sizeof request, 0, 0), GPUBIN_OK);
  EXPECT_EQ(launch(sizeof request, 0, 1), GPUBIN_ERROR_UNSUPPORTED);
  EXPECT_EQ(launch(sizeof request, 1 << 20, 0), GPUBIN_ERROR_UNSUPPORTED);
  EXPECT_EQ(launch(offsetof(gpubin_backend_launch, flags), 1 << 20, 1), GPUBIN_OK);
  table.destroy_event(event);
  table.destroy_queue(queue);
}

}  // namespace
}  // namespace test
