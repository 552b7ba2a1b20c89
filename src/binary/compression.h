// The codecs that containers use, behind one interface that unpacks no further than it is asked.
#pragma once

#include <memory>
#include <string_view>

#include "base/bytes.h"

namespace gpubin::internal {

enum class Compression : uint8_t {
  None = GPUBIN_COMPRESSION_NONE,
  Zlib = GPUBIN_COMPRESSION_ZLIB,
  Zstd = GPUBIN_COMPRESSION_ZSTD,
  Xz = GPUBIN_COMPRESSION_XZ,
  Lz4 = GPUBIN_COMPRESSION_LZ4,        // One raw block, with no frame.
  Opaque = GPUBIN_COMPRESSION_OPAQUE,  // NVIDIA's obfuscation, or a codec of theirs that nobody has
                                       // seen.
};

const char* to_string(Compression compression);

struct Stream {
  Compression compression;
  Bytes bytes;
  uint64_t unpacked_size;  // As its container states it. It bounds the memory that decoding takes.
};

// Reads a zlib, zstd or xz stream from its start. Bytes may follow the stream.
class Inflater {
 public:
  static std::unique_ptr<Inflater> create(const Stream& stream);

  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  virtual ~Inflater() = default;

  // Each fails if the stream ends first.
  Result<> read(char* out, uint64_t size);
  Result<> skip(uint64_t size);

  // Fails unless the stream ends here. Gives its compressed size.
  Result<uint64_t> finish();

 protected:
  explicit Inflater(Bytes stream) : stream_(stream) {}

  struct Step {
    uint64_t consumed;
    uint64_t produced;
    bool ended;
  };

 private:
  // One call to the codec. An error's message is the codec's own.
  virtual Result<Step> step(Bytes input, char* out, uint64_t size) = 0;

  // Gives the bytes produced, which are fewer than `size` only at the end of the stream.
  Result<uint64_t> fill(char* out, uint64_t size);

  Bytes stream_;
  uint64_t consumed_ = 0;
  bool ended_ = false;
};

// Takes pieces out of streams. It keeps its place, so pieces of one stream that are asked for in
// order cost one pass over it. So do the front of a piece, then the whole, then the whole again.
class Unpacker {
 public:
  // `size` bytes, from `position` in the unpacked stream.
  Result<Blob> unpack(const Stream& stream, uint64_t position, uint64_t size);

 private:
  const char* stream_ = nullptr;
  uint64_t position_ = 0;  // Of `last_`.
  Blob last_;
  std::unique_ptr<Inflater> inflater_;  // It stands at the end of `last_`.
};

}  // namespace gpubin::internal
