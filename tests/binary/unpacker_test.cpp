#include <zlib.h>

#include "binary/compression.h"
#include "support/files.h"
#include "support/property.h"

namespace test {
namespace {

using namespace gpubin::internal;

std::string deflated(const std::string& text) {
  uLongf size = compressBound(text.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(text.data()), text.size());
  return packed.substr(0, size);
}

std::string piece(Unpacker& unpacker, const std::string& packed, uint64_t position, uint64_t size) {
  const Result<Blob> blob =
      unpacker.unpack({Compression::Zlib, Bytes(packed.data(), packed.size()), 8}, position, size);
  return blob ? std::string(blob->bytes.text()) : "failed";
}

TEST(Unpacker, NoRunOfRequestsChangesTheAnswerToTheNext) {
  const std::array<std::string, 2> texts = {"abcdefgh", "01234567"};
  const std::array packed = {deflated(texts[0]), deflated(texts[1])};
  EXPECT_TRUE(holds([&] {
    Unpacker unpacker;
    for (int request = 0; request < 50; ++request) {
      const auto pick = [](size_t end) {
        return *rc::gen::resize(100, rc::gen::inRange<size_t>(0, end));
      };
      const size_t stream = pick(5) / 4;
      const size_t position = pick(6);
      const size_t size = pick(6);
      RC_ASSERT(piece(unpacker, packed[stream], position, size) ==
                (position + size > 8 ? "failed" : texts[stream].substr(position, size)));
    }
  }));
}

TEST(Unpacker, APieceGrowsWithoutGoingBack) {
  // With the stream's start spoilt, a second pass fails.
  std::string packed = deflated("abcdefgh");
  Unpacker unpacker;
  EXPECT_EQ(piece(unpacker, packed, 2, 1), "c");
  packed[0] = 0;
  EXPECT_EQ(piece(unpacker, packed, 2, 3), "cde");
  EXPECT_EQ(piece(unpacker, packed, 2, 3), "cde");
  EXPECT_EQ(piece(unpacker, packed, 6, 2), "gh");
  EXPECT_EQ(piece(unpacker, packed, 0, 1), "failed");
}

}  // namespace
}  // namespace test
