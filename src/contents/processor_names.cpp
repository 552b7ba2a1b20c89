#include "contents/processor_names.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

namespace gpubin::app {

std::optional<ProcessorName> find_processor_name(std::string_view text, size_t from) {
  enum Group : uint8_t { Name = 2, AmdProcessor = 3, Capability = 8 };
  static const llvm::Regex kPattern(
      "(^|[^a-z0-9])("
      "(gfx[0-9]{1,2}([-_][0-9])?[-_]generic|gfx[0-9]{1,3}[0-9a-fx]{2})"
      "([-_:](xnack|sramecc)[-+]?)*|(sm|compute|lto)[-_]?([0-9]{2,3})[af]?"
      ")([^a-z0-9]|$)",
      llvm::Regex::IgnoreCase);
  llvm::SmallVector<llvm::StringRef, 10> groups;
  if (from > text.size() || !kPattern.match(text.substr(from), &groups)) return std::nullopt;
  return ProcessorName{static_cast<size_t>(groups[Name].data() - text.data()), groups[Name].size(),
                       groups[AmdProcessor].empty() ? "sm_" + groups[Capability].str()
                                                    : groups[AmdProcessor].lower()};
}

std::string processor_of(std::string_view target) {
  const std::optional<ProcessorName> name = find_processor_name(target);
  return name ? name->processor : "";
}

}  // namespace gpubin::app
