// Adds and removes the sections of an object-form bundle, with the library behind llvm-objcopy.
#include <llvm/ObjCopy/COFF/COFFConfig.h>
#include <llvm/ObjCopy/COFF/COFFObjcopy.h>
#include <llvm/ObjCopy/CommonConfig.h>
#include <llvm/ObjCopy/ELF/ELFConfig.h>
#include <llvm/ObjCopy/ELF/ELFObjcopy.h>
#include <llvm/Object/COFF.h>
#include <llvm/Object/ELFObjectFile.h>

#include <deque>

#include "binary/elf.h"
#include "binary/llvm_error.h"
#include "loader/formats/object_bundle.h"
#include "loader/formats/writers.h"

namespace gpubin::internal {
namespace {

namespace objcopy = llvm::objcopy;
using llvm::object::ObjectFile;

// Linkers drop such a section.
constexpr auto kSectionFlags =
    static_cast<objcopy::SectionFlag>(objcopy::SecReadonly | objcopy::SecExclude);

// For a table that lies outside the file LLVM gives a null pointer, which its objcopy then follows.
Result<> check_relocations(const llvm::object::COFFObjectFile& file, Bytes bytes) {
  for (const llvm::object::SectionRef& section : file.sections()) {
    const auto table = file.getRelocations(file.getCOFFSection(section));
    if (!table.empty() && !table.data())
      return bytes.damaged("the relocations of section {} lie outside the file",
                           section.getIndex() + 1);
  }
  return {};
}

// The entry point that takes any format would link in Mach-O, Wasm and the rest.
Result<Blob> rewrite(Bytes bytes, const objcopy::CommonConfig& config) {
  const llvm::MemoryBufferRef buffer(bytes.text(), "");
  std::string result;
  llvm::raw_string_ostream out(result);
  if (bytes.starts_with(kElfMagic)) {
    const auto file = TRY(from_llvm(ObjectFile::createELFObjectFile(buffer), bytes));
    auto& elf_file = llvm::cast<llvm::object::ELFObjectFileBase>(*file);
    TRY(from_llvm(objcopy::elf::executeObjcopyOnBinary(config, {}, elf_file, out), bytes));
  } else {
    const auto file = TRY(from_llvm(ObjectFile::createCOFFObjectFile(buffer), bytes));
    TRY(check_relocations(*file, bytes));
    TRY(from_llvm(objcopy::coff::executeObjcopyOnBinary(config, {}, *file, out), bytes));
  }
  return blob_of(std::move(result));
}

}  // namespace

Result<Blob> with_bundle_sections(const Blob& object, std::span<const BundleId> ids,
                                  std::span<const Blob> payloads) {
  const Blob source = object.aligned();
  objcopy::CommonConfig config;
  const std::vector<HostSection> sections = TRY(read_host_sections(source.bytes));
  // A matcher only refers to its name.
  std::deque<std::string> old_names;
  for (const BundleSection& section : bundle_sections(sections)) {
    old_names.push_back(std::string(kClangBundleMagic).append(section.id));
    auto name = objcopy::NameOrPattern::create(old_names.back(), objcopy::MatchStyle::Literal,
                                               [](llvm::Error error) { return error; });
    TRY(from_llvm(config.ToRemove.addMatcher(std::move(name)), section.data));
  }

  for (size_t i = 0; i < ids.size(); ++i) {
    // The table of flags owns the name.
    auto& flags =
        *config.SetSectionFlags.try_emplace(std::string(kClangBundleMagic) + ids[i].spelling).first;
    flags.second = {flags.first(), kSectionFlags};
    const std::string_view contents =
        ids[i].is_host() ? kHostPlaceholder : payloads[i].bytes.text();
    config.AddSection.emplace_back(
        flags.first(),
        llvm::MemoryBuffer::getMemBuffer(contents, "", /*RequiresNullTerminator=*/false));
  }
  return rewrite(source.bytes, config);
}

}  // namespace gpubin::internal
