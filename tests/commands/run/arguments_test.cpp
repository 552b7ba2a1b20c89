#include "commands/run/runner.h"
#include "support/terminal.h"

namespace test {
namespace {

TEST(RunArguments, AStructIsLaidOutAsTheCompilerDoesIt) {
  const Outcome ran = run_on_host({"read_global_job", "--set", std::string("global_job=") + kJob});
  EXPECT_EQ(ran.out, std::string(kJobReport) + " 0\n") << ran.err;
}

TEST(RunArguments, AVariableIsSetBeforeEachLaunch) {
  EXPECT_EQ(run_on_host({"count", "out:i32:1", "--repeat", "3"}).out, "10\n");
  const Outcome ran = run_on_host({"count", "out:i32:1", "--repeat", "3", "--set", "counter=i32=40",
                                   "--set", "filter::table=i32=0,1,2"});
  EXPECT_EQ(ran.out, "42\n") << ran.err;
}

TEST(RunArguments, ABadSettingIsExplained) {
  const std::vector<std::pair<std::string, std::string>> slips = {
      {"counter=i64=1", "has 4 bytes, but --set gives it 8"},
      {"countr=i32=1", "filter::table"},
      {"counter=1", "as in factor=f32=2.5"},
      {"counter", "as in factor=f32=2.5"},
  };
  for (const auto& [setting, cause] : slips) {
    const Outcome ran = run_on_host({"count", "out:i32:1", "--set", setting});
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err, HasSubstr(cause));
  }
}

TEST(RunArguments, ABadStructOrCountIsQuotedWithItsCause) {
  const std::vector<std::pair<std::string, std::string>> slips = {
      {"{i32=1", "a closing brace is missing"},
      {"{i32=1}}", "follows the closing brace"},
      {"{i32=1 int=2}", "the types are"},
      {"{i32=1 2.5}", "\"2.5\" is not a number that fits i32"},
      {"{align=3}", "a power of 2"},
      {std::string(100, '{'), "nested more than"},
      {"f16=65520", "not a number that fits f16"},
      {"f32=2,5", "not a number that fits f32"},
      {"in=1,2", "only for an .npy file"},
      {"out:u8:0x10", "is not a count"},
      {"out:u8:4Gx4G", "is not a count"},
      {"out:u8:17179869184G", "is not a count"},
  };
  for (const auto& [argument, cause] : slips) {
    const Outcome ran = run_on_host({"leave_alone", argument});
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err, AllOf(HasSubstr(argument), HasSubstr(cause)));
  }
}

TEST(RunArguments, ABrainFloatIsRoundedAsTheCompilerDoesIt) {
  const Outcome ours =
      run_on_host({"copy", "u64=10", "in:bf16=0.1,-3.14159,257,259,3e38", "out:u16:5"});
  EXPECT_EQ(ours.status, 0) << ours.err;
  EXPECT_EQ(ours.out, run_on_host({"get_brain_floats", "out:u16:5"}).out);
  EXPECT_EQ(run_on_host({"get_brain_floats", "out:bf16:5"}).out, "0.1 -3.14 256 260 3e+38\n");
}

TEST(RunArguments, AKiloIs1024) {
  for (const std::string count : {"2K", "2k", "2KiB", "2KB", "32x64", "2048"}) {
    const Outcome ran = run_on_host({"leave_alone", "out:u8:" + count, "--json"});
    EXPECT_EQ(json_of(ran)["outputs"][0].size(), 2048U) << count;
  }
}

TEST(RunArguments, AFileInsideAStructIsNotWrittenOver) {
  const std::string path = write_scratch("two numbers", "1 2\n");
  const Outcome ran = run_on_host({"leave_alone", "{inout:f32=@" + path + "}", "--output", path});
  EXPECT_THAT(ran.err, HasSubstr("it is an input"));
  EXPECT_EQ(read_file(path), "1 2\n");
}

TEST(RunArguments, WhatAHostKernelPrintsStaysOutOfTheJson) {
  EXPECT_EQ(run_on_host({"greet"}).out, "hello\n");
  const Outcome ran = run_on_host({"greet", "--json"});
  EXPECT_EQ(json_of(ran)["kernel"], "greet");
  EXPECT_EQ(ran.err, "hello\n");
}

TEST(RunArguments, OnlyATerminalGetsAShortenedOutput) {
  std::string numbers;
  for (int number = 1; number <= 500; ++number) numbers += std::to_string(number) + " ";
  const std::string argument = "inout:i32=@" + write_scratch("numbers", numbers);
  numbers.back() = '\n';
  EXPECT_EQ(run_on_host({"leave_alone", argument}).out, numbers);
  EXPECT_THAT(
      gpubin_on_terminal({"run", sample_path("run/host.offload"), "leave_alone", argument}).out,
      HasSubstr("\n1 2 3 4 5 6 7 8 ... 493 494 495 496 497 498 499 500 (500 numbers"));
}

}  // namespace
}  // namespace test
