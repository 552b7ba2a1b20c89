// Builds a code object with clang and AMD's real device libraries.
#pragma once

#include "support/process.h"

namespace test {

// `source` is a HIP file under tests/. The flags come last, so they replace the defaults: -O2 and
// code object version 5.
inline gpubin::File compile(const std::string& source, const Strings& flags = {},
                            const std::string& target = "gfx906") {
  const std::string output = scratch_folder() / "compiled.hsaco";
  Strings command = {llvm_tool("clang"), "-xhip", "-std=c++17", "-O2", "-mcode-object-version=5"};
  command.insert(command.end(), {"-nogpuinc", "--offload-device-only", "--no-gpu-bundle-output"});
  command.push_back("--offload-arch=" + target);
  command.emplace_back("--rocm-device-lib-path=" AMD_DEVICE_LIBS);
  command.insert(command.end(), {"-I", TESTS_FOLDER, TESTS_FOLDER "/" + source, "-o", output});
  command.insert(command.end(), flags.begin(), flags.end());
  const Outcome built = execute(command);
  if (built.status != 0) throw std::runtime_error(built.err);
  return open_bytes(read_file(output));
}

}  // namespace test
