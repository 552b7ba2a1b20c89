#include "loader/formats/archive_writer.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ArchiveWriter.h>
#include <llvm/Support/Path.h>

#include <mutex>

#include "base/text.h"
#include "binary/elf.h"
#include "binary/llvm_error.h"
#include "binary/mapping.h"
#include "loader/formats/archive.h"
#include "loader/targets/vendor.h"

namespace gpubin::internal {
namespace {

namespace path = llvm::sys::path;
using llvm::object::Archive;

bool is_unfit_for_a_name(char c) {
  return c == ':' || c == '/' || c == '\\' || c == '\x7F' || (c >= 0 && c < ' ');
}

// For bitcode with file-scope assembly LLVM looks up an assembler, and crashes if it finds no
// target. With a target that can do nothing, it passes over the assembly.
void register_empty_target() {
  static llvm::Target target;
  llvm::TargetRegistry::RegisterTarget(target, "none", "", "", [](auto) { return true; });
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> write_archive(
    llvm::ArrayRef<llvm::NewArchiveMember> members, Archive::Kind kind, bool with_index,
    [[maybe_unused]] const Warn& warn) {
  static std::once_flag registered;
  std::call_once(registered, register_empty_target);
#if LLVM_VERSION_MAJOR >= 18
  const auto index =
      with_index ? llvm::SymtabWritingMode::NormalSymtab : llvm::SymtabWritingMode::NoSymtab;
#else
  const bool index = with_index;
#endif
#if LLVM_VERSION_MAJOR >= 19
  const auto leave_out = [&](llvm::Error error) {
    warn("the index leaves out " + printable(llvm::toString(std::move(error))));
  };
  return llvm::writeArchiveToBuffer(members, index, kind, /*Deterministic=*/true, /*Thin=*/false,
                                    leave_out);
#else
  return llvm::writeArchiveToBuffer(members, index, kind, /*Deterministic=*/true, /*Thin=*/false);
#endif
}

// LLVM copies each symbol's name into the index, however many symbols share it. Other faults are
// left for LLVM to report.
Result<> check_symbol_names(Bytes object, std::string_view member) {
  if (!object.starts_with(kElfMagic)) return {};
  const Result<> read = Elf::open(object).and_then([](const Elf& file) -> Result<> {
    for (const ElfSection& section : file.sections()) {
      if (section.header.sh_type == elf::SHT_SYMTAB)
        return file.symbols(section).map([](const auto&) {});
    }
    return {};
  });
  if (read || read.error().status != GPUBIN_ERROR_LIMIT) return {};
  return within(printable(member), read.error());
}

Blob joined(const Pieces& pieces) {
  auto [blob, out] = Blob::allocate(size_of(pieces));
  for (const Blob& piece : pieces) out = std::ranges::copy(piece.bytes.text(), out).out;
  return blob;
}

}  // namespace

Result<Blob> archive_with(Bytes original, std::span<const std::optional<Pieces>> replacements) {
  const auto old = TRY(from_llvm(Archive::create({original.text(), ""}), original));
  const std::vector<ArchiveMember> members = TRY(read_archive(original, ""));
  std::vector<Blob> contents;
  std::vector<llvm::NewArchiveMember> new_members;
  for (size_t i = 0; i < members.size(); ++i) {
    const std::optional<Pieces>& replacement = replacements[i];
    contents.push_back(replacement ? joined(*replacement)
                                   : Blob{members[i].data, nullptr}.aligned());
    TRY(check_symbol_names(contents.back().bytes, members[i].name));
    new_members.emplace_back(llvm::MemoryBufferRef(contents.back().bytes.text(), members[i].name));
  }
  // What LLVM leaves out of the index, it could not have read for a linker either.
  auto archive =
      write_archive(new_members, old->kind(), old->hasSymbolTable(), [](const std::string&) {});
  return blob_of(TRY(from_llvm(std::move(archive), original)));
}

std::string device_member_name(std::string_view source, const BundleId& id) {
  // A member's name may be a path from either system.
  const std::string_view stem = path::stem(source, path::Style::windows);
  std::string_view extension = path::extension(source, path::Style::windows);
  if (!id.vendor->traits.archive_extension.empty()) extension = id.vendor->traits.archive_extension;
  std::string name = fmt::format("{0}-{1}{0}{2}", stem, id.text, extension);
  std::ranges::replace_if(name, is_unfit_for_a_name, '_');
  return name;
}

Result<Blob> device_archive(std::span<const DeviceMember> members, const std::string& name,
                            const Warn& warn) {
  // The index is made by LLVM's readers, which refuse an object at an odd address.
  std::vector<Blob> aligned;
  std::vector<llvm::NewArchiveMember> new_members;
  for (const DeviceMember& member : members) {
    const Bytes bytes = aligned.emplace_back(member.contents.aligned()).bytes;
    TRY(check_symbol_names(bytes, member.name));
    new_members.emplace_back(llvm::MemoryBufferRef(bytes.text(), member.name));
  }
  auto archive = write_archive(new_members, Archive::K_GNU, /*with_index=*/true, warn);
  if (!archive) {
    return fail(GPUBIN_ERROR_DAMAGED, "cannot make the index of {}: {}", printable(name),
                printable(llvm::toString(archive.takeError())));
  }
  return blob_of(std::move(*archive));
}

}  // namespace gpubin::internal
