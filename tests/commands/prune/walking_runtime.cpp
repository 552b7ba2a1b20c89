// Stands in for HIP in the linked samples. It prints each image that a wrapper leads to, with a sum
// of its bytes. Its exception needs the tables that linkers put after the GPU code.
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <stdexcept>

namespace {

struct Wrapper {
  uint32_t magic;
  uint32_t version;
  const char* bundle;
};

uint64_t take_number(const char*& cursor) {
  uint64_t number = 0;
  std::memcpy(&number, cursor, sizeof number);
  cursor += sizeof number;
  return number;
}

void print_images(const char* bundle) {
  const char* cursor = bundle + std::strlen("__CLANG_OFFLOAD_BUNDLE__");
  for (uint64_t count = take_number(cursor); count > 0; --count) {
    const char* image = bundle + take_number(cursor);
    const uint64_t size = take_number(cursor);
    const uint64_t id_length = take_number(cursor);
    const unsigned sum = std::accumulate(image, image + size, 0U, [](unsigned before, char byte) {
      return (before * 31) + static_cast<unsigned char>(byte);
    });
    std::printf("%.*s %u\n", static_cast<int>(id_length), cursor, sum);
    cursor += id_length;
  }
  throw std::runtime_error("end of bundle");
}

}  // namespace

extern "C" void* __hipRegisterFatBinary(Wrapper* wrapper) {
  try {
    print_images(wrapper->bundle);
  } catch (const std::exception& end) {
    std::puts(end.what());
  }
  return wrapper;
}
