#include "loader/formats/archive.h"

#include <llvm/Object/Archive.h>

#include "binary/llvm_error.h"
#include "loader/formats/limits.h"

namespace gpubin::internal {
namespace {

using llvm::object::Archive;

// Any number of members may share one name. This is the longest path that Linux allows.
constexpr uint64_t kMaxMemberName = 4096;

Result<ArchiveMember> read_member(const Archive::Child& child, bool thin, Bytes bytes) {
  const Bytes place = bytes.after(child.getChildOffset());
  const llvm::StringRef name = TRY(from_llvm(child.getName(), place));
  TRY(check_limit(name.size(), kMaxMemberName, "the bytes in a member's name", place));
  ArchiveMember member{name.str(), place.first(0), {}};
  if (thin) {
    member.path = TRY(from_llvm(child.getFullName(), place));
  } else {
    member.data = TRY(bytes.slice(child.getDataOffset(), TRY(from_llvm(child.getSize(), place)),
                                  "an archive member"));
  }
  return member;
}

// Cut between two members, an archive is still well formed, but its index names those that are
// gone.
Result<> check_index(const Archive& archive, Bytes bytes) {
  if (archive.kind() != Archive::K_GNU || !archive.hasSymbolTable()) return {};
  const llvm::StringRef table = archive.getSymbolTable();
  const Bytes index =
      bytes.after(static_cast<uint64_t>(table.data() - bytes.data())).first(table.size());
  const uint64_t count = __builtin_bswap32(TRY(index.read<uint32_t>(0, "the archive's index")));
  if (count == 0) return {};
  const uint32_t last =
      __builtin_bswap32(TRY(index.read<uint32_t>(4 * count, "the archive's index")));
  return bytes.slice(last, 1, "a member in the archive's index").map([](Bytes) {});
}

}  // namespace

bool is_archive(Bytes bytes) { return bytes.starts_with("!<ar") || bytes.starts_with("!<th"); }

Result<std::vector<ArchiveMember>> read_archive(Bytes bytes, const std::string& path) {
  const auto archive = TRY(from_llvm(Archive::create({bytes.text(), path}), bytes));
  if (archive->isThin() && path.empty()) {
    return bytes.error(GPUBIN_ERROR_UNSUPPORTED,
                       "a thin archive can be read only from a path of its own");
  }
  std::vector<ArchiveMember> members;
  Result<> read;
  Bytes reached = bytes;
  llvm::Error error = llvm::Error::success();
  for (const Archive::Child& child : archive->children(error)) {
    reached = bytes.after(child.getChildOffset());
    read = read_member(child, archive->isThin(), bytes).map([&](ArchiveMember member) {
      members.push_back(std::move(member));
    });
    if (!read) break;
  }
  TRY(from_llvm(std::move(error), reached));
  TRY(read);
  TRY(check_index(*archive, bytes));
  return members;
}

}  // namespace gpubin::internal
