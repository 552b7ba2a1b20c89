#include "binary/compression.h"

#include <lz4.h>
#include <lzma.h>
#include <sys/mman.h>
#include <zlib.h>
#include <zstd.h>

#include <climits>
#include <new>

namespace gpubin::internal {
namespace {

class ZlibInflater final : public Inflater {
 public:
  explicit ZlibInflater(Bytes stream) : Inflater(stream) {
    if (inflateInit(&state_) != Z_OK) throw std::bad_alloc();
  }
  ~ZlibInflater() override { inflateEnd(&state_); }

 private:
  Result<Step> step(Bytes input, char* out, uint64_t size) override {
    const auto offered = static_cast<uInt>(std::min<uint64_t>(input.size(), UINT_MAX));
    const auto wanted = static_cast<uInt>(std::min<uint64_t>(size, UINT_MAX));
    state_.next_in = reinterpret_cast<const Bytef*>(input.data());
    state_.avail_in = offered;
    state_.next_out = reinterpret_cast<Bytef*>(out);
    state_.avail_out = wanted;
    const int status = inflate(&state_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      return fail(GPUBIN_ERROR_DAMAGED, "zlib: {}", state_.msg ? state_.msg : zError(status));
    }
    return Step{offered - state_.avail_in, wanted - state_.avail_out, status == Z_STREAM_END};
  }

  z_stream state_{};
};

class ZstdInflater final : public Inflater {
 public:
  explicit ZstdInflater(const Stream& stream) : Inflater(stream.bytes), state_(ZSTD_createDCtx()) {
    if (!state_) throw std::bad_alloc();
    // Clang compresses with long-distance matching, whose window can pass the default limit.
    constexpr int kDefaultLog = 27;
    const int largest = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound;
    ZSTD_DCtx_setParameter(
        state_, ZSTD_d_windowLogMax,
        std::clamp(static_cast<int>(std::bit_width(stream.unpacked_size)), kDefaultLog, largest));
  }
  ~ZstdInflater() override { ZSTD_freeDCtx(state_); }

 private:
  Result<Step> step(Bytes input, char* out, uint64_t size) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer output{out, size, 0};
    const size_t status = ZSTD_decompressStream(state_, &output, &in);
    if (ZSTD_isError(status) != 0) {
      return fail(GPUBIN_ERROR_DAMAGED, "zstd: {}", ZSTD_getErrorName(status));
    }
    return Step{in.pos, output.pos, status == 0};
  }

  ZSTD_DCtx* state_;
};

class XzInflater final : public Inflater {
 public:
  explicit XzInflater(const Stream& stream) : Inflater(stream.bytes) {
    // The strongest preset has a dictionary of 64 MiB, however little it compresses.
    constexpr uint64_t kUsualMemory = 80 << 20;
    if (lzma_stream_decoder(&state_, kUsualMemory + stream.unpacked_size, 0) != LZMA_OK)
      throw std::bad_alloc();
  }
  ~XzInflater() override { lzma_end(&state_); }

 private:
  Result<Step> step(Bytes input, char* out, uint64_t size) override {
    state_.next_in = reinterpret_cast<const uint8_t*>(input.data());
    state_.avail_in = input.size();
    state_.next_out = reinterpret_cast<uint8_t*>(out);
    state_.avail_out = size;
    const lzma_ret status = lzma_code(&state_, LZMA_RUN);
    if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
    if (status != LZMA_OK && status != LZMA_STREAM_END && status != LZMA_BUF_ERROR)
      return fail(GPUBIN_ERROR_DAMAGED, "xz: {}", cause_of(status));
    return Step{input.size() - state_.avail_in, size - state_.avail_out, status == LZMA_STREAM_END};
  }

  // liblzma has no messages.
  static const char* cause_of(lzma_ret status) {
    switch (status) {
      case LZMA_FORMAT_ERROR: return "no xz stream starts here";
      case LZMA_OPTIONS_ERROR: return "the stream uses an unknown filter";
      case LZMA_MEMLIMIT_ERROR: return "the dictionary is far larger than the data";
      default: return "the data is corrupt";
    }
  }

  lzma_stream state_{};
};

// A large image gets a mapping of its own, in huge pages if the system allows. Faults on small
// pages cost as much as unpacking does, and each thread's heap would keep the memory afterwards.
Result<std::pair<Blob, char*>> allocate_for_unpacking(uint64_t size) {
  constexpr uint64_t kHugePage = 2 << 20;
  if (size < kHugePage) return Blob::allocate(size);
  const uint64_t length = align_up(std::min<uint64_t>(size, PTRDIFF_MAX), kHugePage);
  void* start = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    return fail(GPUBIN_ERROR_OUT_OF_MEMORY, "out of memory: it claims to unpack to {} bytes", size);
  madvise(start, length, MADV_HUGEPAGE);
  const std::shared_ptr<void> memory(start, [length](void* pages) { munmap(pages, length); });
  return std::pair(Blob{Bytes(start, size), memory}, static_cast<char*>(start));
}

Result<> unpack_lz4(Bytes block, char* out, uint64_t size) {
  if (block.size() > INT_MAX || size > INT_MAX) {
    return block.damaged("the LZ4 block is larger than the format allows");
  }
  const int wanted = static_cast<int>(size);
  if (LZ4_decompress_safe_partial(block.data(), out, static_cast<int>(block.size()), wanted,
                                  wanted) != wanted) {
    return block.damaged("the LZ4 block does not unpack to its stated size");
  }
  return {};
}

}  // namespace

const char* to_string(Compression compression) {
  switch (compression) {
    case Compression::None: return "none";
    case Compression::Zlib: return "zlib";
    case Compression::Zstd: return "zstd";
    case Compression::Xz: return "xz";
    case Compression::Lz4: return "lz4";
    case Compression::Opaque: break;
  }
  return "opaque";
}

std::unique_ptr<Inflater> Inflater::create(const Stream& stream) {
  if (stream.compression == Compression::Zlib) return std::make_unique<ZlibInflater>(stream.bytes);
  if (stream.compression == Compression::Xz) return std::make_unique<XzInflater>(stream);
  return std::make_unique<ZstdInflater>(stream);
}

Result<uint64_t> Inflater::fill(char* out, uint64_t size) {
  uint64_t produced = 0;
  while (produced < size && !ended_) {
    const Result<Step> done = step(stream_.after(consumed_), out + produced, size - produced);
    if (!done) return stream_.damaged("{}", done.error().message);
    if (done->consumed == 0 && done->produced == 0 && !done->ended) {
      return stream_.after(consumed_).damaged("the compressed stream is cut short");
    }
    consumed_ += done->consumed;
    produced += done->produced;
    ended_ = done->ended;
  }
  return produced;
}

Result<> Inflater::read(char* out, uint64_t size) {
  if (TRY(fill(out, size)) == size) return {};
  return stream_.damaged("the compressed stream holds less than its stated size");
}

Result<> Inflater::skip(uint64_t size) {
  const auto [scratch, out] = Blob::allocate(std::min<uint64_t>(size, 1 << 17));
  for (uint64_t chunk = 0; size > 0; size -= chunk) {
    chunk = std::min(size, scratch.bytes.size());
    TRY(read(out, chunk));
  }
  return {};
}

Result<uint64_t> Inflater::finish() {
  char extra = 0;
  if (TRY(fill(&extra, 1)) == 0) return consumed_;
  return stream_.damaged("the compressed stream holds more than its stated size");
}

Result<Blob> Unpacker::unpack(const Stream& stream, uint64_t position, uint64_t size) {
  if (stream.compression == Compression::Opaque) {
    return stream.bytes.error(GPUBIN_ERROR_UNSUPPORTED,
                              "its encoding is one that NVIDIA keeps private");
  }
  const bool same_stream = stream.bytes.data() == stream_;
  const Blob front = same_stream && position == position_ ? last_ : Blob();
  if (front.owner && size <= front.bytes.size()) return Blob{front.bytes.first(size), front.owner};

  const uint64_t resume = position + front.bytes.size();
  const uint64_t reached = position_ + last_.bytes.size();
  std::unique_ptr<Inflater> inflater =
      same_stream && reached <= resume ? std::move(inflater_) : nullptr;
  // So that nothing is used again after a failure.
  *this = {};

  auto [blob, out] = TRY(allocate_for_unpacking(size));
  if (stream.compression == Compression::Lz4) {
    TRY(unpack_lz4(stream.bytes, out, size));
  } else {
    const uint64_t gap = inflater ? resume - reached : resume;
    if (!inflater) inflater = Inflater::create(stream);
    TRY(inflater->skip(gap));
    TRY(inflater->read(std::ranges::copy(front.bytes.text(), out).out, size - front.bytes.size()));
  }
  stream_ = stream.bytes.data();
  position_ = position;
  last_ = blob;
  inflater_ = std::move(inflater);
  return blob;
}

}  // namespace gpubin::internal
