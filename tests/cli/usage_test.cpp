#include "support/json.h"

namespace test {
namespace {

TEST(Usage, EveryCommandsHelpShowsExamples) {
  for (const std::string command :
       {"list", "devices", "check", "extract", "size", "diff", "prune", "run"}) {
    const Outcome help = gpubin_cli({command, "--help"});
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.out, AllOf(HasSubstr("--json"), HasSubstr("Examples:\n  gpubin " + command)));
  }
}

TEST(Usage, AMistakeIsAnErrorOnStandardError) {
  for (const Strings& arguments :
       {Strings{}, {"lst"}, {"list"}, {"devices", "--bogus"}, {"run", "a", "b", "--grid", "0"}}) {
    const Outcome outcome = gpubin_cli(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.out, IsEmpty());
    EXPECT_THAT(outcome.err, Not(IsEmpty()));
  }
}

TEST(Usage, ACommandThatFailsAsAWholeGivesAJsonErrorToo) {
  const std::string file = sample_path("llvm/plain.hipfb");
  const std::string host = sample_path("llvm/host1.offload");
  const std::vector<std::pair<std::string, Strings>> failures = {
      {"invalid_argument", {"list"}},
      {"invalid_argument", {"devices", "--bogus"}},
      {"invalid_argument", {"list", file, "--max-images", "many"}},
      {"invalid_argument", {"check", file, "--target", "gfx09a"}},
      {"no_device", {"check", file}},
      {"io", {"extract", scratch_folder() / "absent", "-o", scratch_folder()}},
      {"incompatible", {"run", file, "fill"}},
      {"not_found", {"run", host, "absent"}},
      {"runtime", {"run", host, "get_variant", "u64=8"}},
      {"timeout", {"run", host, "wait_at_gate", "out:i32:1", "--timeout", "0.05"}},
  };
  for (auto [code, arguments] : failures) {
    SCOPED_TRACE(testing::PrintToString(arguments));
    const Outcome plain = gpubin_cli(arguments);
    arguments.emplace_back("--json");
    const Outcome outcome = gpubin_cli(arguments);
    EXPECT_EQ(outcome.status, plain.status);
    EXPECT_EQ(outcome.err, plain.err);
    const nlohmann::json result = json_of(outcome);
    EXPECT_EQ(result.size(), 1U);
    EXPECT_EQ(result.at("error").at("code"), code);
    EXPECT_EQ("gpubin: " + result.at("error").at("message").get<std::string>() + "\n", outcome.err);
  }
}

TEST(Usage, AnErrorInOneFileStaysInsideTheJsonResult) {
  const nlohmann::json result =
      json_of(gpubin_cli({"list", "--json", scratch_folder() / "absent"}));
  EXPECT_FALSE(result.contains("error"));
  EXPECT_EQ(result.at("files").at(0).at("status"), "io");
}

TEST(Usage, AFileThatIsNamedLikeTheFlagDoesNotAskForJson) {
  EXPECT_THAT(gpubin_cli({"list", "--bogus", "--", "--json"}).out, IsEmpty());
}

TEST(Usage, AResultThatCannotBeWrittenIsAnError) {
  const Outcome outcome = execute({"sh", "-c", R"("$0" list "$1" >/dev/full)", paths::kProgram,
                                   sample_path("llvm/plain.hipfb")});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("No space left"));
}

TEST(Usage, AClosedOrFullStandardErrorDoesNotChangeTheExitStatus) {
  for (const std::string redirection : {"2>&-", "2>/dev/full"}) {
    const auto status_of = [&](const std::string& arguments) {
      return execute({"sh", "-c", ("\"$0\" " + arguments).append(" ").append(redirection),
                      paths::kProgram, sample_path("llvm/plain.hipfb")})
          .status;
    };
    EXPECT_EQ(status_of(""), 2);
    EXPECT_EQ(status_of("list missing"), 2);
    EXPECT_EQ(status_of("check \"$1\" missing --target gfx803 --json"), 2);
    EXPECT_EQ(status_of("run \"$1\" fill --device host"), 1);
    EXPECT_EQ(status_of("list \"$1\""), 0);
  }
}

TEST(Usage, LibrariesInTheCurrentFolderAreNotLoaded) {
  const Outcome outcome =
      execute({"sh", "-c", R"(cd "$1" && echo junk >libz.so.1 && "$0" --version)", paths::kProgram,
               scratch_folder()});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST(Devices, WithNoGpuThereIsTheHostAndAReasonForEachOther) {
  const Outcome text = gpubin_cli({"devices"});
  EXPECT_EQ(text.status, 0);
  EXPECT_THAT(text.out, AllOf(HasSubstr("0  host"), HasSubstr("amdgpu has no device: "),
                              HasSubstr("cuda has no device: ")));

  const nlohmann::json devices = json_of(gpubin_cli({"devices", "--json"}))["devices"];
  ASSERT_EQ(devices.size(), 1U);
  EXPECT_EQ(devices[0]["backend"], "host");
  EXPECT_EQ(devices[0]["target"].get<std::string>() + "\n", execute({"uname", "-m"}).out);
  EXPECT_THAT(devices[0]["name"].get<std::string>(), Not(IsEmpty()));
}

}  // namespace
}  // namespace test
