#include "binary/clang_stamp.h"

#include "base/number.h"

namespace gpubin::internal {

unsigned clang_version_of(const Elf& file) {
  const ElfSection* comment = file.section(".comment");
  if (!comment) return 0;
  constexpr std::string_view kStamp = "clang version ";
  constexpr size_t kMaxLength = 4;
  unsigned newest = 0;
  for (std::string_view rest = comment->data.text();;) {
    const size_t at = rest.find(kStamp);
    if (at == std::string_view::npos) return newest;
    rest.remove_prefix(at + kStamp.size());
    const std::string_view front = rest.substr(0, kMaxLength);
    newest = std::max(newest, parse_number<unsigned>(front.substr(0, front.find('.'))).value_or(0));
  }
}

}  // namespace gpubin::internal
