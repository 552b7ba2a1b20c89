#include "loader/api/boundary.h"

#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <span>

#include "base/text.h"

namespace gpubin::internal {
namespace {

// No struct will come near it, so a larger size is one that the caller forgot to set.
constexpr size_t kMaxStructSize = 4096;

// Not a thread_local string: the main thread's would be gone before the static destructors that
// may still call us.
pthread_key_t message_key() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, std::free);
    return created;
  }();
  return key;
}

Result<size_t> stated_size(const void* pointer) {
  TRY(require(pointer, "the place for the result"));
  size_t size = 0;
  std::memcpy(&size, pointer, sizeof size);
  if (size <= sizeof size || size > kMaxStructSize) {
    return fail(GPUBIN_ERROR_INVALID_ARGUMENT, "struct_size is {}; set it to the struct's sizeof",
                size);
  }
  return size;
}

}  // namespace

gpubin_status report(gpubin_status status, const char* message) noexcept {
  std::free(pthread_getspecific(message_key()));
  pthread_setspecific(message_key(), strdup(message));
  return status;
}

Result<> require_index(size_t index, size_t count, const char* noun) {
  if (index < count) return {};
  return fail(GPUBIN_ERROR_INVALID_ARGUMENT, "there is no {} {}: the count is {}", noun, index,
              count);
}

Result<> copy_struct_out(void* out, const void* value, size_t known_size) {
  const size_t size = TRY(stated_size(out));
  std::memset(out, 0, size);
  std::memcpy(out, value, std::min(size, known_size));
  std::memcpy(out, &size, sizeof size);
  return {};
}

Result<> copy_struct_in(void* value, const void* in, size_t known_size) {
  const std::span bytes(static_cast<const char*>(in), TRY(stated_size(in)));
  const size_t shared = std::min(bytes.size(), known_size);
  if (std::ranges::any_of(bytes.subspan(shared), [](char c) { return c != 0; })) {
    return fail(GPUBIN_ERROR_INVALID_ARGUMENT, "an option is set that this gpubin does not know");
  }
  std::memcpy(value, in, shared);
  return {};
}

}  // namespace gpubin::internal

const char* gpubin_last_error(void) {
  const void* message = pthread_getspecific(gpubin::internal::message_key());
  return message ? static_cast<const char*>(message) : "";
}

const char* gpubin_version(void) { return GPUBIN_VERSION_TEXT; }
