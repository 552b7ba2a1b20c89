// Collects what the driver's compiler and linker say.
#pragma once

#include <array>
#include <vector>

#include "backends/common/plugin.h"
#include "backends/cuda/driver.h"
#include "base/text.h"

namespace gpubin::internal::plugin::cuda {

class JitLog {
 public:
  static constexpr unsigned kOptionCount = 4;

  // The driver keeps these pointers for as long as it compiles or links.
  CUjit_option* options() { return options_.data(); }
  void** values() { return values_.data(); }

  std::string text() const {
    return std::string(trimmed(fmt::format("{}\n{}", trimmed(errors_.data()), info_.data())));
  }

  // The error, with the log below it.
  Failure explain(const Error& error) const {
    const std::string log = text();
    return fail(error.status, "{}{}{}", error.message, log.empty() ? "" : "\n", log);
  }

 private:
  static constexpr size_t kSize = 64 << 10;

  // One byte more than the driver is told of, so each always ends in a NUL.
  std::vector<char> info_ = std::vector<char>(kSize + 1);
  std::vector<char> errors_ = std::vector<char>(kSize + 1);
  std::array<CUjit_option, kOptionCount> options_ = {
      CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, CU_JIT_ERROR_LOG_BUFFER,
      CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  // A number travels in the pointer itself.
  std::array<void*, kOptionCount> values_ = {info_.data(), pointer_to(kSize), errors_.data(),
                                             pointer_to(kSize)};
};

}  // namespace gpubin::internal::plugin::cuda
