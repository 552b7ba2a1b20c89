// `gpubin run` on the simulated gfx906.
#include "commands/run/runner.h"

namespace test {
namespace {

Outcome run_on_gpu(Strings arguments) {
  arguments.insert(arguments.begin(), {"run", sample_path("run/gfx906.hsaco")});
  return gpubin_cli(arguments, {{"KFD_DOUBLE_GPUS", "gfx906"}});
}

TEST(RunOnGpu, AStructIsPassedByValueWithItsBuffers) {
  const Outcome ran = run_on_gpu({"take_job", "i8=20", kJob, "i8=22"});
  EXPECT_EQ(ran.out, std::string(kJobReport) + " 42\n") << ran.err;
}

TEST(RunOnGpu, AStructOfTheWrongSizeIsRefused) {
  const Outcome ran = run_on_gpu({"take_job", "i8=20", "{i8=1 f64=2}", "i8=22"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, AllOf(HasSubstr("80"), HasSubstr("16")));
}

TEST(RunOnGpu, AVariableIsSet) {
  EXPECT_EQ(run_on_gpu({"count", "out:i32:1", "--set", "filter::table=i32=0,0,35"}).out, "42\n");
}

TEST(RunOnGpu, SharedMemoryTakesASuffix) {
  EXPECT_EQ(run_on_gpu({"leave_alone", "out:u8:1", "--shared", "64K"}).status, 0);
  EXPECT_THAT(run_on_gpu({"leave_alone", "out:u8:1", "--shared", "65K"}).err, HasSubstr("66560"));
}

}  // namespace
}  // namespace test
