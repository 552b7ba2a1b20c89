#include "rewrite/code_references.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

#include <array>
#include <mutex>

#include "base/parallel.h"

namespace gpubin::app {
namespace {

namespace elf = llvm::ELF;
using llvm::support::endian::read32le;

constexpr uint64_t kPartSize = 4 << 20;
// Parts overlap by this much, so that no instruction, and no pair that belongs together, is split.
constexpr uint64_t kOverlap = 4 << 10;

struct Code {
  std::string_view bytes;
  uint64_t address;
};

class Matches {
 public:
  explicit Matches(const std::set<uint64_t>& wanted)
      : wanted_(wanted), least_(*wanted.begin()), greatest_(*wanted.rbegin()) {}

  void consider(uint64_t address) {
    if (address < least_ || address > greatest_ || !wanted_.contains(address)) return;
    const std::scoped_lock lock(mutex_);
    found_.insert(address);
  }

  std::set<uint64_t> take() { return std::move(found_); }

 private:
  const std::set<uint64_t>& wanted_;
  uint64_t least_;
  uint64_t greatest_;
  std::mutex mutex_;
  std::set<uint64_t> found_;
};

// lea disp32(%rip), %reg is a REX.W prefix, the opcode, a ModRM byte and the displacement.
void search_x86_relative(Code code, Matches& matches) {
  constexpr char kLea = '\x8D';
  constexpr size_t kFromOpcodeToEnd = 6;
  for (size_t at = code.bytes.find(kLea, 1);
       at != std::string_view::npos && at + kFromOpcodeToEnd <= code.bytes.size();
       at = code.bytes.find(kLea, at + 1)) {
    if ((code.bytes[at + 1] & 0xC7) != 0x05 || (code.bytes[at - 1] & 0xF8) != 0x48) continue;
    const int64_t displacement = llvm::SignExtend64<32>(read32le(&code.bytes[at + 2]));
    matches.consider(code.address + at + kFromOpcodeToEnd + static_cast<uint64_t>(displacement));
  }
}

// In a program with a fixed address, any instruction may have the address as its operand.
void search_x86_absolute(Code code, Matches& matches) {
  for (size_t at = 0; at + sizeof(uint32_t) <= code.bytes.size(); ++at)
    matches.consider(read32le(&code.bytes[at]));
}

// An address is one adr, or an adrp for its page and a later add to the same register.
void search_aarch64(Code code, Matches& matches) {
  std::array<uint64_t, 32> pages{};
  for (size_t at = 0; at + sizeof(uint32_t) <= code.bytes.size(); at += sizeof(uint32_t)) {
    const uint32_t word = read32le(&code.bytes[at]);
    const auto field = [word](unsigned start, unsigned size) {
      return (word >> start) & ((1U << size) - 1);
    };
    const auto distance =
        static_cast<uint64_t>(llvm::SignExtend64<21>((field(5, 19) << 2U) | field(29, 2)));
    if ((word & 0x9F000000) == 0x10000000) matches.consider(code.address + at + distance);
    if ((word & 0x9F000000) == 0x90000000)
      pages[field(0, 5)] = llvm::alignDown(code.address + at, 4096) + (distance << 12U);
    if ((word & 0xFFC00000) == 0x91000000) matches.consider(pages[field(5, 5)] + field(10, 12));
  }
}

}  // namespace

bool can_search_code(const internal::Elf& file) {
  return file.header().e_machine == elf::EM_X86_64 || file.header().e_machine == elf::EM_AARCH64;
}

std::set<uint64_t> addresses_taken_by_code(const internal::Elf& file,
                                           const std::set<uint64_t>& addresses) {
  if (addresses.empty()) return {};
  std::vector<Code> parts;
  for (const internal::ElfSection& section : file.sections()) {
    if ((section.header.sh_flags & elf::SHF_EXECINSTR) == 0) continue;
    for (uint64_t start = 0; start < section.data.size(); start += kPartSize) {
      parts.push_back({section.data.after(start).first(kPartSize + kOverlap).text(),
                       section.header.sh_addr + start});
    }
  }
  Matches matches(addresses);
  internal::parallel_for(parts.size(), [&](size_t index) {
    if (file.header().e_machine == elf::EM_AARCH64) {
      search_aarch64(parts[index], matches);
      return;
    }
    search_x86_relative(parts[index], matches);
    if (file.header().e_type == elf::ET_EXEC) search_x86_absolute(parts[index], matches);
  });
  return matches.take();
}

}  // namespace gpubin::app
