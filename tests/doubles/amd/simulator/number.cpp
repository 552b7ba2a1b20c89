#include "simulator/number.h"

#include <llvm/ADT/StringExtras.h>

namespace simulator {
namespace {

using llvm::StringRef;

// As in "b32", "i24", "f16" or "mask".
Format format_of(StringRef name) {
  using Kind = Format::Kind;
  if (name == "mask") return {Kind::Mask, 1};
  if (name == "halves") return {Kind::Halves, 32};
  if (name == "carry") return {Kind::Carry, 1};
  const auto bits = static_cast<unsigned>(std::stoul(name.drop_front().str()));
  if (name.front() == 'f') return {Kind::Float, bits};
  return {name.front() == 'i' ? Kind::Signed : Kind::Unsigned, bits};
}

}  // namespace

std::vector<Variant> variants_of(std::string_view row, std::string_view types) {
  std::vector<Variant> variants;
  for (const StringRef type : llvm::split(types, ' ')) {
    const std::string text = llvm::join(llvm::to_vector(llvm::split(row, 'T')), type);
    const auto [mnemonic, formats] = StringRef(text).split(' ');
    Variant& variant = variants.emplace_back(Variant{mnemonic.str(), {}});
    for (const StringRef name : llvm::split(formats.empty() ? type : formats, ' '))
      variant.formats.push_back(format_of(name));
  }
  return variants;
}

}  // namespace simulator
