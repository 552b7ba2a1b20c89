#include "loader/targets/bitcode.h"

#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/Bitstream/BitstreamReader.h>

#include "base/text.h"
#include "binary/llvm_error.h"
#include "loader/targets/vendor.h"

namespace gpubin::internal {
namespace {

namespace bitc = llvm::bitc;
using llvm::BitstreamEntry;

constexpr std::string_view kMagic = "BC\xC0\xDE";
constexpr std::string_view kWrapperMagic = "\xDE\xC0\x17\x0B";

class ModuleReader {
 public:
  explicit ModuleReader(Bytes bytes)
      : bytes_(bytes), cursor_(llvm::StringRef(bytes.after(kMagic.size()).text())) {}

  Result<Bitcode> read() {
    TRY(enter_module());
    for (bool in_attributes = false;;) {
      const BitstreamEntry entry = TRY(next());
      if (entry.Kind == BitstreamEntry::EndBlock && !std::exchange(in_attributes, false))
        return Bitcode{target(), embeds_images_};
      if (entry.Kind == BitstreamEntry::Record) TRY(read_record(entry.ID, in_attributes));
      if (entry.Kind != BitstreamEntry::SubBlock) continue;
      const bool wanted = !in_attributes && entry.ID == bitc::PARAMATTR_GROUP_BLOCK_ID;
      TRY(from_llvm(wanted ? cursor_.EnterSubBlock(entry.ID) : cursor_.SkipBlock(), place()));
      in_attributes |= wanted;
    }
  }

 private:
  Bytes place() const { return bytes_.after(kMagic.size() + cursor_.getCurrentByteNo()); }

  Result<BitstreamEntry> next() {
    const BitstreamEntry entry = TRY(from_llvm(cursor_.advance(), place()));
    if (entry.Kind == BitstreamEntry::Error) return place().damaged("the bitcode is cut short");
    return entry;
  }

  Result<> enter_module() {
    for (;;) {
      const BitstreamEntry entry = TRY(next());
      if (entry.Kind != BitstreamEntry::SubBlock)
        return place().damaged("the bitcode has no module");
      if (entry.ID == bitc::MODULE_BLOCK_ID)
        return from_llvm(cursor_.EnterSubBlock(entry.ID), place());
      TRY(from_llvm(cursor_.SkipBlock(), place()));
    }
  }

  // The records that we want hold a character in each value, and are never abbreviated.
  Result<> read_record(unsigned abbreviation, bool in_attributes) {
    if (abbreviation != bitc::UNABBREV_RECORD)
      return from_llvm(cursor_.skipRecord(abbreviation), place()).map([](unsigned) {});
    const uint32_t code = TRY(from_llvm(cursor_.ReadVBR(6), place()));
    std::string text;
    for (uint32_t count = TRY(from_llvm(cursor_.ReadVBR(6), place())); count > 0; --count) {
      text += static_cast<char>(TRY(from_llvm(cursor_.ReadVBR64(6), place())));
    }
    if (in_attributes) {
      take_attribute(text, "target-cpu", processor_);
      take_attribute(text, "target-features", features_);
    } else if (code == bitc::MODULE_CODE_TRIPLE) {
      triple_ = text;
    } else if (code == bitc::MODULE_CODE_SECTIONNAME) {
      embeds_images_ |= text == ".llvm.offloading" || text.ends_with("fatbin");
    }
    return {};
  }

  // A key and its value each end in a NUL. The first function to have the key speaks for the
  // module.
  static void take_attribute(const std::string& group, std::string key, std::string& value) {
    key += '\0';
    const size_t at = group.find(key);
    if (value.empty() && at != std::string::npos) value = &group[at + key.size()];
  }

  Target target() const {
    if (is_gpu_triple(triple_)) return target_of_module(triple_, processor_, features_);
    const Target host = target_of_label(triple_);
    return is_gpu(host) ? Target{&cpu_vendor(), printable(triple_.substr(0, triple_.find('-')))}
                        : host;
  }

  Bytes bytes_;
  llvm::BitstreamCursor cursor_;
  std::string triple_;
  std::string processor_;
  std::string features_;
  bool embeds_images_ = false;
};

}  // namespace

bool is_gpu_triple(std::string_view triple) {
  return triple.starts_with("amdg") || triple.starts_with("nvptx") || triple.starts_with("spir");
}

Target target_of_module(std::string_view triple, std::string_view processor,
                        std::string_view features) {
  const Target target = target_of_label(fmt::format("{}-{}", triple, processor));
  return target.vendor->with_llvm_features(target, features);
}

bool is_bitcode(Bytes bytes) {
  return bytes.starts_with(kMagic) || bytes.starts_with(kWrapperMagic);
}

Result<Bitcode> read_bitcode(Bytes bytes) {
  if (bytes.starts_with(kWrapperMagic)) {
    const auto [offset, size] =
        TRY(bytes.read<std::array<uint32_t, 2>>(8, "the bitcode's wrapper"));
    bytes = TRY(bytes.slice(offset, size, "the bitcode"));
  }
  return ModuleReader(bytes).read();
}

}  // namespace gpubin::internal
