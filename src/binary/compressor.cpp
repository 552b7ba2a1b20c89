#include "binary/compressor.h"

#include <zstd.h>

#include "base/parallel.h"

namespace gpubin::internal {
namespace {

constexpr uint64_t kLeastSizeForThreads = 32 << 20;

Result<size_t> from_zstd(size_t status) {
  if (ZSTD_isError(status) == 0) return status;
  return fail(GPUBIN_ERROR_INTERNAL, "cannot compress the bundle: {}", ZSTD_getErrorName(status));
}

}  // namespace

Result<Blob> zstd_frame(std::span<const Blob> pieces, const ZstdOptions& options) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> state(ZSTD_createCCtx(),
                                                                   ZSTD_freeCCtx);
  if (!state) throw std::bad_alloc();
  uint64_t size = 0;
  for (const Blob& piece : pieces) size += piece.bytes.size();
  TRY(from_zstd(ZSTD_CCtx_setParameter(state.get(), ZSTD_c_compressionLevel, options.level)));
  if (options.long_distance)
    TRY(from_zstd(ZSTD_CCtx_setParameter(state.get(), ZSTD_c_enableLongDistanceMatching, 1)));
  // A zstd that was built without threads refuses this, and works on one core.
  if (options.on_every_core && size >= kLeastSizeForThreads) {
    ZSTD_CCtx_setParameter(state.get(), ZSTD_c_nbWorkers, static_cast<int>(job_count()));
  }
  TRY(from_zstd(ZSTD_CCtx_setPledgedSrcSize(state.get(), size)));

  auto [stream, memory] = Blob::allocate(ZSTD_compressBound(size));
  ZSTD_outBuffer out{memory, stream.bytes.size(), 0};
  for (const Blob& piece : pieces) {
    ZSTD_inBuffer in{piece.bytes.data(), piece.bytes.size(), 0};
    while (in.pos < in.size) TRY(from_zstd(ZSTD_compressStream(state.get(), &out, &in)));
  }
  for (size_t left = 1; left != 0;) left = TRY(from_zstd(ZSTD_endStream(state.get(), &out)));
  return Blob{stream.bytes.first(out.pos), stream.owner};
}

}  // namespace gpubin::internal
