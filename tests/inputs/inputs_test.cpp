// Standard input, running processes, and what check and list do with any input.
#include <unistd.h>

#include "support/json.h"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::ContainsRegex;
using testing::EndsWith;

// Runs in the scratch folder. both.o is for gfx906 and gfx1030, and narrow.o only for gfx906.
Outcome shell(const std::string& script, Environment environment = {}) {
  write_scratch("both.o", sample("llvm/first.o"));
  write_scratch("narrow.o", sample("llvm/second.o"));
  environment["gpubin"] = paths::kProgram;
  environment["samples"] = sample_path("llvm");
  return execute({"env", "-C", scratch_folder(), "bash", "-ec", script}, environment);
}

Strings paths_in(const Outcome& outcome) {
  Strings paths;
  const nlohmann::json result = json_of(outcome);
  for (const auto& file : result.at("files")) paths.push_back(file.at("path"));
  return paths;
}

TEST(StandardInput, IsABinaryOrAPackage) {
  EXPECT_EQ(shell("cat narrow.o | $gpubin check - --target gfx906").status, 0);
  EXPECT_THAT(shell("$gpubin check - --target gfx1030 <narrow.o").out,
              HasSubstr("(standard input) will not run"));
  for (const std::string command : {"list", "check --target gfx906"}) {
    EXPECT_THAT(paths_in(shell("tar cz both.o narrow.o | $gpubin " + command + " --json -")),
                ElementsAre("(standard input)/both.o", "(standard input)/narrow.o"));
    EXPECT_EQ(shell("$gpubin " + command + " <(tar cz both.o)").status, 0);
  }
}

TEST(StandardInput, ThatIsEmptyOrTooLongOrWantedTwiceIsAnError) {
  for (const auto& [script, message] : std::map<std::string, std::string>{
           {"true | $gpubin list -", "(standard input): it is empty"},
           {"yes | $gpubin list - --max-bundle-size 1MB", "limit of 1000000 bytes"},
           {"$gpubin check - --devices - <both.o", "cannot be both"},
           {"$gpubin check /dev/stdin --devices - <both.o", "cannot be both"}}) {
    const Outcome outcome = shell(script);
    EXPECT_EQ(outcome.status, 2) << script;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST(StandardInput, ThatIsLargeIsReadWithOrWithoutATemporaryFile) {
  for (const std::string& folder : Strings{scratch_folder(), "/no/such/folder"}) {
    EXPECT_EQ(shell("truncate -s 140M data; tar c data both.o | $gpubin check - --target gfx906",
                    {{"TMPDIR", folder}})
                  .status,
              0);
  }
}

TEST(Progress, CountsBytesOnATerminalOnly) {
  const std::string slow =
      "{ head -c 1000 both.o; sleep 1; tail -c +1001 both.o; } | $gpubin list -";
  const auto on_terminal = [](const std::string& command) {
    return shell("script -qec '" + command + "' /dev/null", {{"TERM", "xterm"}}).out;
  };
  EXPECT_THAT(on_terminal(slow), ContainsRegex("of [0-9.]+ kB  \\(standard input\\)\r\x1b\\[K"));
  EXPECT_THAT(on_terminal(slow + " --quiet"), IsEmpty());
  EXPECT_THAT(shell(slow).err, IsEmpty());
}

TEST(Quiet, LeavesOnlyTheStatusAndErrors) {
  for (const auto& [arguments, status] :
       std::map<std::string, int>{{"check both.o --target gfx1030 --json", 0},
                                  {"check narrow.o --target gfx1030", 1},
                                  {"check absent --target gfx1030", 2},
                                  {"check both.o --bogus --json", 2},
                                  {"list both.o", 0},
                                  {"list $samples/host1.so /bin/sh", 1},
                                  {"extract both.o -o quiet", 0},
                                  {"extract narrow.o --image gfx1030 -o quiet", 1}}) {
    const Outcome outcome = shell("$gpubin " + arguments + " --quiet");
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_THAT(outcome.out, IsEmpty());
    EXPECT_EQ(outcome.err.empty(), status != 2) << outcome.err;
  }
}

TEST(List, ShowsOnlyTheFilesOfAFolderOrPackageThatHoldGpuCode) {
  shell("mkdir -p tree text; cp both.o narrow.o /bin/sh tree; echo >text/a; tar cf tree.tar tree");
  const Outcome listed = shell("$gpubin list --json tree tree.tar --exclude 'narrow*'");
  EXPECT_EQ(listed.status, 0);
  EXPECT_THAT(paths_in(listed), ElementsAre("tree/both.o", "tree.tar/tree/both.o"));
  const Outcome nothing = shell("$gpubin list tree text");
  EXPECT_EQ(nothing.status, 1);
  EXPECT_THAT(nothing.out, EndsWith("\ntext holds no GPU code\n"));
}

TEST(List, AnswersForEachPathEvenIfItIsRepeated) {
  EXPECT_THAT(paths_in(shell("ln -sf both.o link.o; $gpubin list --json both.o link.o both.o")),
              ElementsAre("both.o", "link.o", "both.o"));
}

TEST(MissingLibraries, TakeOneLineOfTextAndAnEntryEachInJson) {
  ASSERT_EQ(shell(R"(mkdir gone; cp $samples/libhip.so libgpu.so
                     for i in 1 2 3 4 5; do $clang -shared -xc /dev/null -o gone/libgone$i.so; done
                     $clang -shared -o app -L. -Lgone -lgpu -lgone{1,2,3,4,5} '-Wl,-rpath,$ORIGIN'
                     rm -r gone)",
                  {{"clang", llvm_tool("clang")}})
                .status,
            0);
  for (const std::string command : {"list", "check --target gfx906,gfx908"}) {
    const Outcome text = shell("$gpubin " + command + " --deps app");
    EXPECT_EQ(text.status, 2);
    EXPECT_THAT(text.out, AllOf(HasSubstr("libgpu.so"), Not(HasSubstr("libgone"))));
    EXPECT_EQ(std::ranges::count(text.err, '\n'), 1) << text.err;
    EXPECT_THAT(text.err, HasSubstr("5 needed libraries were not found (libgone1.so"));
    EXPECT_THAT(paths_in(shell("$gpubin " + command + " --deps app --json")),
                Contains("libgone5.so"));
    EXPECT_EQ(shell("$gpubin list --deps app --exclude 'libgone*'").status, 0);
  }
}

// Python loads the library $library with ctypes, and then runs `script` with its own ID in $pid.
Outcome with_library_loaded(const std::string& library, const std::string& script) {
  write_scratch("load.py", R"(
import ctypes, os, subprocess, sys
ctypes.CDLL(os.path.abspath(os.environ["library"]))
sys.exit(subprocess.call(["bash", "-ec", os.environ["commands"]], env={**os.environ, "pid": str(os.getpid())}))
)");
  return shell(
      R"(printf '.section .hip_fatbin,"a"\n.balign 4096\n.incbin "%s"\n' $samples/plain.hipfb >k.s
                  rm -f "$library"; $clang -shared k.s -Wl,-z,noexecstack -o "$library"
                  python3 load.py)",
      {{"clang", llvm_tool("clang")}, {"library", library}, {"commands", script}});
}

TEST(Process, IsCheckedByTheLibrariesThatItHasOpened) {
  for (const std::string name : {"libk.so", "a b\n\x1b[31m.so", "a\\012b.so", "k (deleted)"}) {
    const Outcome checked =
        with_library_loaded(name, "$gpubin check --pid $pid --target gfx906 --json");
    EXPECT_EQ(checked.status, 0) << checked.err;
    EXPECT_THAT(paths_in(checked), ElementsAre((fs::canonical(scratch_folder()) / name).string()));
    const Outcome listed = with_library_loaded(name, "$gpubin list --pid $pid");
    EXPECT_THAT(listed.out, AllOf(HasSubstr("gfx906:xnack+"), Not(HasSubstr("\x1b"))));
  }
  EXPECT_EQ(with_library_loaded("libk.so", "$gpubin check --pid $pid --target gfx908").status, 1);
  EXPECT_THAT(
      with_library_loaded("libk.so", "$gpubin check --pid $pid --target gfx908 --exclude 'libk.*'")
          .out,
      HasSubstr("No GPU code was found in process "));
}

TEST(Process, AReplacedLibraryIsNeverTakenForTheOneThatWasLoaded) {
  const Outcome checked = with_library_loaded("libk.so", R"(
    cp both.o new; mv new libk.so
    if cat /proc/$pid/map_files/$(ls /proc/$pid/map_files | head -1) &>/dev/null; then echo privileged; fi
    $gpubin check --pid $pid --target gfx1030)");
  if (checked.out.starts_with("privileged")) {
    EXPECT_EQ(checked.status, 1);
    EXPECT_THAT(checked.out, HasSubstr("libk.so (deleted) will not run"));
  } else {
    EXPECT_EQ(checked.status, 2);
    EXPECT_THAT(checked.err, HasSubstr("libk.so: it was deleted or replaced"));
  }
}

TEST(Process, InAnotherMountNamespaceHasItsOwnFiles) {
  if (shell("unshare -rm mount -t tmpfs none .").status != 0)
    GTEST_SKIP() << "this user may not make a mount namespace";
  with_library_loaded("libk.so", "true");
  const Outcome checked = shell(R"(
    mkdir box; cp both.o box/libk.so
    coproc unshare -rm sh -c 'mount -t tmpfs none box; cp libk.so box; LD_PRELOAD=$PWD/box/libk.so exec cat'
    echo >&"${COPROC[1]}"; read -r <&"${COPROC[0]}"
    $gpubin check --pid $COPROC_PID --target gfx1030 || exit)");
  EXPECT_EQ(checked.status, 1) << checked.err;
  EXPECT_THAT(checked.out, HasSubstr("/box/libk.so will not run"));
}

TEST(Process, ThatIsAbsentOrForbiddenIsAnError) {
  EXPECT_THAT(gpubin_cli({"list", "--pid", "2147483647"}).err,
              HasSubstr("process 2147483647: there is no such process"));
  for (const std::string word : {"0", "12x", "self", "99999999999"})
    EXPECT_THAT(gpubin_cli({"list", "--pid", word}).err, HasSubstr("is not a process ID"));
  // A process that may not be dumped is closed to all who lack the right to trace others.
  const Outcome forbidden = shell(
      R"(
    coproc python3 -c 'import ctypes, sys; ctypes.CDLL(None).prctl(4, 0); print(flush=True); sys.stdin.read()'
    read -r <&"${COPROC[0]}"
    $unprivileged $gpubin check --pid $COPROC_PID --target gfx906 || exit)",
      {{"unprivileged", geteuid() == 0 ? "setpriv --bounding-set=-all --inh-caps=-all" : ""}});
  EXPECT_EQ(forbidden.status, 2);
  EXPECT_THAT(forbidden.err, HasSubstr("there is no permission"));
}

}  // namespace
}  // namespace test
