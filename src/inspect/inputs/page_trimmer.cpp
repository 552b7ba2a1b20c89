#include "inspect/inputs/page_trimmer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "tools/own_mappings.h"

namespace gpubin::inspect {
namespace {

constexpr uint64_t kLeastTrimStep = 8 << 20;

}  // namespace

// Other memory would lose its contents.
PageTrimmer::PageTrimmer(std::string_view bytes) {
  if (bytes.size() > kLeastTrimStep && !internal::OwnMapping(&bytes.front()).path().empty())
    mapped_ = bytes;
}

// Each trim covers the whole, since a reader may seek, and another thread may read ahead. So that
// the cost stays linear, the steps grow with the file.
void PageTrimmer::on_position(uint64_t position) {
  const uint64_t moved = std::max(position, trimmed_at_) - std::min(position, trimmed_at_);
  if (mapped_.empty() || moved < std::max(kLeastTrimStep, mapped_.size() / 256)) return;
  trimmed_at_ = position;
  const size_t into_page =
      reinterpret_cast<uintptr_t>(mapped_.data()) % static_cast<size_t>(sysconf(_SC_PAGESIZE));
  madvise(const_cast<char*>(mapped_.data()) - into_page, into_page + mapped_.size(), MADV_DONTNEED);
}

}  // namespace gpubin::inspect
