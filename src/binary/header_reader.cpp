#include "binary/header_reader.h"

#include <fcntl.h>
#include <unistd.h>

namespace gpubin::internal {
namespace {

// A clang bundle's whole table, or a fatbin's header and its first entry's.
constexpr uint64_t kLeastRead = 2048;
// Fewer zeros than this only align the next header.
constexpr uint64_t kLeastPadding = 64;

}  // namespace

HeaderReader::HeaderReader(int descriptor, Bytes mapping)
    : descriptor_(descriptor), mapping_(mapping) {
  if (descriptor_ >= 0) posix_fadvise(descriptor_, 0, 0, POSIX_FADV_RANDOM);
}

Bytes HeaderReader::first(Bytes bytes, uint64_t size) {
  bytes = bytes.first(size);
  const uint64_t offset = bytes.offset();
  if (descriptor_ < 0 || bytes.size() > buffer_.size() ||
      mapping_.after(offset).data() != bytes.data())
    return bytes;
  if (offset < held_.offset() || offset + bytes.size() > held_.offset() + held_.size()) {
    const ssize_t count = pread(descriptor_, buffer_.data(), std::max(bytes.size(), kLeastRead),
                                static_cast<off_t>(offset));
    held_ = {buffer_.data(), static_cast<uint64_t>(std::max<ssize_t>(count, 0)), offset};
    if (held_.size() < bytes.size()) return bytes;
  }
  return held_.after(offset - held_.offset()).first(bytes.size());
}

Bytes HeaderReader::skip_zeros(Bytes bytes) {
  // Either a file has none between its containers, or it pads each to a page. Then one read most
  // often takes in both the zeros and the next header.
  const uint64_t start = bytes.offset();
  for (uint64_t size = found_padding_ ? buffer_.size() : 1; !bytes.empty(); size = buffer_.size()) {
    const std::string_view text = first(bytes, size).text();
    constexpr std::array<char, 64> kZeros{};
    size_t zeros = 0;
    while (text.substr(zeros).starts_with({kZeros.data(), kZeros.size()})) zeros += kZeros.size();
    zeros = text.find_first_not_of('\0', zeros);
    bytes = bytes.after(std::min(zeros, text.size()));
    if (zeros != std::string_view::npos) break;
  }
  found_padding_ = bytes.offset() - start >= kLeastPadding;
  return bytes;
}

}  // namespace gpubin::internal
