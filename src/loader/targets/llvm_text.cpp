#include "loader/targets/llvm_text.h"

#include "base/text.h"
#include "loader/targets/bitcode.h"

namespace gpubin::internal {
namespace {

constexpr size_t kMaxHeaderSize = 8192;
constexpr size_t kMaxValueSize = 4096;

// The string that follows the first `key`, which ends in the string's opening quotation mark.
std::string_view value_of(std::string_view text, std::string_view key) {
  const size_t at = find_text(text, key);
  if (at == std::string_view::npos) return {};
  const std::string_view rest = text.substr(at + key.size(), kMaxValueSize);
  return rest.substr(0, rest.find_first_of("\"\n"));
}

}  // namespace

Identity identify_llvm_text(Bytes bytes) {
  const std::string_view text = bytes.text();
  if (!text.starts_with("; ModuleID") && !text.starts_with("source_filename = ") &&
      !text.starts_with("target "))
    return unknown_image();
  const std::string_view triple = value_of(text.substr(0, kMaxHeaderSize), "target triple = \"");
  if (!is_gpu_triple(triple)) return unknown_image();
  return {target_of_module(triple, value_of(text, R"("target-cpu"=")"),
                           value_of(text, R"("target-features"=")")),
          ImageKind::Text};
}

}  // namespace gpubin::internal
