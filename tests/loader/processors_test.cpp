// Holds the processor table to what clang knows and writes.
#include "loader/vendors/amd/processors.h"

#include "loader/targets/described_device.h"
#include "loader/targets/verdict.h"
#include "loader/vendors/amd/amd.h"
#include "support/process.h"

namespace test {
namespace {

using namespace gpubin::internal;

Outcome clang(Strings arguments) {
  arguments.insert(arguments.begin(), {std::string(paths::kClangDir) + "/clang",
                                       "--target=amdgcn-amd-amdhsa", "-nogpulib"});
  return execute(arguments);
}

Strings clangs_processors() {
  Strings names;
  for (const std::string& line : split(clang({"--print-supported-cpus"}).err, '\n')) {
    if (line.starts_with("\tgfx")) names.push_back(line.substr(1));
  }
  return names;
}

// The header's e_flags, or nothing if clang refuses the target ID.
std::optional<uint32_t> flags_for(const std::string& target) {
  const Outcome built =
      clang({"-mcpu=" + target, "-xc", "-c", "/dev/null", "-o", scratch_folder() / "empty.o"});
  if (built.status != 0) return std::nullopt;
  return peek<uint32_t>(read_file(scratch_folder() / "empty.o"), 48);
}

TEST(Processors, HaveClangsNumbersAndFeatures) {
  const Strings names = clangs_processors();
  ASSERT_GE(names.size(), 50U);
  for (const std::string& name : names) {
    const AmdProcessor* processor = find_amd_processor(name);
    ASSERT_NE(processor, nullptr) << name;
    EXPECT_EQ(processor->elf_machine, flags_for(name).value_or(0) & 0xFF) << name;
    EXPECT_EQ(processor->has(AmdProcessor::Xnack), flags_for(name + ":xnack+").has_value()) << name;
    EXPECT_EQ(processor->has(AmdProcessor::Sramecc), flags_for(name + ":sramecc+").has_value())
        << name;
  }
}

TEST(Processors, AreUniqueAndNameFamiliesThatExist) {
  for (const AmdProcessor& processor : amd_processors()) {
    EXPECT_EQ(find_amd_processor(processor.name), &processor);
    EXPECT_EQ(find_amd_processor(processor.elf_machine), &processor);
    EXPECT_TRUE(processor.generic.empty() || find_amd_processor(processor.generic))
        << processor.name;
  }
}

// Whether code with that e_flags in its header runs on the device.
bool runs_on(uint32_t flags, std::string_view device) {
  elf::Elf64_Ehdr header{};
  header.e_ident[elf::EI_OSABI] = elf::ELFOSABI_AMDGPU_HSA;
  header.e_ident[elf::EI_ABIVERSION] = 4;  // Code object version 6.
  header.e_type = elf::ET_DYN;
  header.e_flags = flags;
  return judge(kAmd.identify_elf(header, {}, nullptr).value(),
               {.target = describe_device(device).value()})
      .runs();
}

// The numbers and the families are those of LLVM's main branch, which is newer than our clang.
TEST(Processors, NewerThanClangRunTheirOwnCodeAndTheirFamilys) {
  struct Row {
    const char* name;
    uint32_t machine;
    uint32_t family;
  };
  for (const auto& [name, machine, family] :
       {Row{"gfx1154", 0x57, 0x54}, Row{"gfx1170", 0x5d, 0x62}, Row{"gfx1171", 0x5e, 0x62},
        Row{"gfx1172", 0x5c, 0x62}, Row{"gfx1250", 0x49, 0x5b}, Row{"gfx1251", 0x5a, 0x5b},
        Row{"gfx1310", 0x50, 0x63}}) {
    EXPECT_TRUE(runs_on(machine, name)) << name;
    for (const uint32_t generic : {0x54U, 0x59U, 0x5bU, 0x62U, 0x63U})
      EXPECT_EQ(runs_on(generic, name), generic == family) << name << " " << generic;
  }
}

TEST(Processors, WithFixedFeaturesRunCodeThatStatesThem) {
  constexpr uint32_t kXnackOn = 0x300;
  constexpr uint32_t kSrameccOn = 0xc00;
  EXPECT_TRUE(runs_on(0x49 | kXnackOn, "gfx1250"));
  EXPECT_TRUE(runs_on(0x5b | kXnackOn | kSrameccOn, "gfx1251"));
  EXPECT_TRUE(runs_on(0x49 | kXnackOn, "gfx1250:sramecc+:xnack-"));
  EXPECT_FALSE(runs_on(0x41 | kXnackOn, "gfx1100"));
  const Target plain = parse_target("gfx1250").value();
  EXPECT_EQ(target_of_label("hipv4-amdgcn-amd-amdhsa--gfx1250:xnack+"), plain);
  EXPECT_EQ(kAmd.with_llvm_features(plain, "+xnack"), plain);
}

}  // namespace
}  // namespace test
