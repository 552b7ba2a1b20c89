// The least that any program must do to list or extract a section of bundles. It checks nothing.
// Usage: floor FILE SECTION_OFFSET SECTION_SIZE [OUTPUT_FOLDER]
#include <lz4.h>
#include <zstd.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <memory>

#include "base/parallel.h"
#include "mapped_file.h"

namespace {

template <class T>
T field(const char* at, size_t offset) {
  T value;
  std::memcpy(&value, at + offset, sizeof value);
  return value;
}

// A read of a header is quicker than a fault on its page.
struct Walk {
  int file;
  std::vector<uint64_t> entries{};
  std::array<char, 4096> buffer{};

  const char* read(uint64_t offset, size_t size) {
    if (pread(file, buffer.data(), size, static_cast<off_t>(offset)) < 0)
      throw std::runtime_error("cannot read");
    return buffer.data();
  }

  // Adds a container's entries, and gives the offset of the next.
  uint64_t step(uint64_t start) {
    const char* header = read(start, 1024);
    if (*header != '_') {
      const uint64_t end = start + 16 + field<uint64_t>(header, 8);
      for (uint64_t at = start + 16; at < end;
           at += field<uint32_t>(header, 4) + field<uint64_t>(header, 8)) {
        header = at == start + 16 ? header + 16 : read(at, 64);
        entries.push_back(at);
      }
      return end;
    }
    uint64_t size = 0;
    const char* entry = header + 32;
    for (auto left = field<uint64_t>(header, 24); left > 0;
         --left, entry += 24 + field<uint64_t>(entry, 16)) {
      if (field<uint64_t>(entry, 8) != 0) entries.push_back(start + field<uint64_t>(entry, 0));
      size = std::max(size, field<uint64_t>(entry, 0) + field<uint64_t>(entry, 8));
    }
    // Each is followed by a zero, and aligned to a page.
    return start + (size / 4096 * 4096) + 4096;
  }
};

void extract(const char* entry, const std::string& path) {
  thread_local ZSTD_DCtx* const zstd = ZSTD_createDCtx();
  thread_local std::vector<char> buffer;
  std::string_view image(entry + field<uint32_t>(entry, 4), field<uint64_t>(entry, 8));
  if (const auto source_size = field<uint32_t>(entry, 0x10); source_size != 0) {
    const char* source = entry + field<uint32_t>(entry, 4);
    const auto capacity = field<uint64_t>(entry, 0x38);
    buffer.resize(std::max(buffer.size(), capacity));
    if ((field<uint64_t>(entry, 0x28) & 0x8000) != 0) {
      ZSTD_decompressDCtx(zstd, buffer.data(), capacity, source, source_size);
    } else {
      LZ4_decompress_safe(source, buffer.data(), static_cast<int>(source_size),
                          static_cast<int>(capacity));
    }
    image = {buffer.data(), capacity};
  }
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
  if (write(file, image.data(), image.size()) < 0) throw std::runtime_error("cannot write " + path);
  close(file);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  Walk walk{open(argv[1], O_RDONLY)};
  uint64_t offset = std::stoull(argv[2], nullptr, 0);
  for (const uint64_t end = offset + std::stoull(argv[3], nullptr, 0); offset < end;)
    offset = walk.step(offset);
  if (argc > 4) {
    const std::string_view file = bench::map_file(argv[1]);
    gpubin::internal::parallel_for(walk.entries.size(), [&](size_t i) {
      extract(&file[walk.entries[i]], argv[4] + ("/" + std::to_string(i)));
    });
  }
  std::printf("%zu images\n", walk.entries.size());
}
