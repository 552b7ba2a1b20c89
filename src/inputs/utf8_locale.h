#pragma once

#include <clocale>

namespace gpubin::app {

// Gives the calling thread a UTF-8 locale while it lives, and leaves the process's locale alone. In
// the C locale, libarchive refuses a name that is not ASCII, and fnmatch matches it by byte.
class ScopedUtf8Locale {
 public:
  ScopedUtf8Locale() = default;
  ScopedUtf8Locale(const ScopedUtf8Locale&) = delete;
  ScopedUtf8Locale& operator=(const ScopedUtf8Locale&) = delete;
  ~ScopedUtf8Locale() { uselocale(previous_); }

 private:
  // This is null on a system without the locale, and uselocale then changes nothing.
  static locale_t utf8() {
    static auto* const locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }

  locale_t previous_ = uselocale(utf8());
};

}  // namespace gpubin::app
