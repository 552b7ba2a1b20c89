// The two protocols of hostcall.
#include "backends/amdgpu/compile.h"
#include "backends/amdgpu/machine.h"
#include "backends/amdgpu/output.h"
#include "loader/vendors/amd/hostcall_protocol.h"

namespace test {
namespace {

using gpubin::Buffer;
using gpubin::Program;
using gpubin::internal::HostcallProtocol;

enum Build : uint8_t { Phased = 1, Malloc = 2, Swap = 4, Stripped = 8 };

gpubin::File build(unsigned how, Strings flags = {}, const std::string& target = "gfx906") {
  if ((how & Phased) != 0)
    flags.insert(flags.end(), {"-include", "backends/amdgpu/kernels/phased_hostcall.h"});
  if ((how & Malloc) != 0) flags.emplace_back("-DMALLOC");
  if ((how & Swap) != 0) flags.emplace_back("-DSWAP");
  if ((how & Stripped) != 0) flags.insert(flags.end(), {"-Xoffload-linker", "--discard-all"});
  return compile("backends/amdgpu/kernels/hostcall.hip", flags, target);
}

void expect_every_thread_to_count_off(const Program& program) {
  const Output output;
  program.kernel("count_off").launch({.grid = 3, .block = 100}).wait();
  Strings expected;
  for (int thread = 0; thread < 300; ++thread) expected.push_back(std::to_string(thread));
  EXPECT_THAT(split(output.out, '\n'), testing::UnorderedElementsAreArray(expected));
}

TEST(Hostcall, BothProtocolsAreServedOnOneQueue) {
  const gpubin::Device device = start_gpu("gfx906");
  for (const char* level : {"-O2", "-O0"}) {
    for (const unsigned how : std::array<unsigned, 2>{Phased | Malloc, Malloc | Swap}) {
      const Program program(build(how, {level}), device);
      expect_every_thread_to_count_off(program);
      const Buffer<uint32_t> out(device, 3);
      program.kernel("use_heap").launch({.block = 3}, out);
      EXPECT_THAT(out.read(), ElementsAre(1, 2, 3));
    }
  }
}

TEST(Hostcall, APhasedPacketIsServedThoughNoWaveRingsForIt) {
  expect_every_thread_to_count_off(
      Program(build(Phased, {"-DTICKS_BETWEEN_SIGNALS=0x7FFFFFFFFFFFFFFF"}), start_gpu("gfx906")));
}

TEST(Hostcall, AKernelIsRefusedIfStrippingHasHiddenItsProtocol) {
  const Program program(build(Phased | Malloc | Stripped), start_gpu("gfx906"));
  EXPECT_THAT(FAILURE(UNSUPPORTED, program.kernel("count_off").launch({})),
              HasSubstr("kernel \"count_off\" uses a hostcall protocol that its stripped symbols"));
}

TEST(Hostcall, TheProtocolIsToldOnEveryGeneration) {
  using namespace gpubin::internal;
  using enum HostcallProtocol;
  for (const char* target : {"gfx803", "gfx942", "gfx1030", "gfx1100", "gfx1201"}) {
    for (const auto& [how, protocol] :
         std::vector<std::pair<unsigned, HostcallProtocol>>{{Malloc | Stripped, Stacks},
                                                            {Swap | Stripped, Stacks},
                                                            {Malloc | Swap, Stacks},
                                                            {Malloc | Swap | Stripped, Unknown},
                                                            {Phased | Stripped, Phases},
                                                            {Phased | Malloc, Phases}}) {
      const std::string image = bytes_of(build(how, {}, target).image(0, 0));
      const Elf file = Elf::open({image.data(), image.size()}).value();
      EXPECT_EQ(find_hostcall_protocol(file, amd_generation_of(target)).value(), protocol)
          << target << ", build " << how;
    }
  }
}

}  // namespace
}  // namespace test
