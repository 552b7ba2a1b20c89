#include <llvm/Support/MD5.h>

#include <future>

#include "binary/compressor.h"
#include "loader/formats/compressed_bundle.h"
#include "loader/formats/writers.h"

namespace gpubin::internal {
namespace {

constexpr uint16_t kZstdMethod = 1;

uint64_t hash_of(const Pieces& pieces) {
  llvm::MD5 md5;
  for (const Blob& piece : pieces) md5.update(piece.bytes.text());
  return md5.final().low();
}

}  // namespace

Result<Pieces> compressed_bundle(const Pieces& bundle, int level, uint16_t version) {
  // Hashing takes about as long as compressing.
  std::future<uint64_t> hash = std::async([&] { return hash_of(bundle); });
  // The entries are much alike, and lie further apart than the usual window.
  const Blob stream = TRY(zstd_frame(bundle, {.level = level, .long_distance = true}));

  std::string header(kCompressedBundleMagic);
  append_number(header, version);
  append_number(header, kZstdMethod);
  const uint64_t header_size = version == 2 ? 24 : 32;
  for (const uint64_t size : {header_size + stream.bytes.size(), size_of(bundle)}) {
    if (version != 2) {
      append_number(header, size);
    } else if (size <= UINT32_MAX) {
      append_number(header, static_cast<uint32_t>(size));
    } else {
      return fail(GPUBIN_ERROR_INVALID_ARGUMENT,
                  "{} bytes are too many for COMPRESSED_BUNDLE_FORMAT_VERSION=2", size);
    }
  }
  append_number(header, hash.get());
  return Pieces{blob_of(std::move(header)), stream};
}

}  // namespace gpubin::internal
