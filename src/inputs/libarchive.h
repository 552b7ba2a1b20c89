// libarchive, which is opened at run time and only when a file may be a package. It brings in
// libxml2 and ICU, which would double the time that it takes to list a library. The wheel links
// it statically instead, without those two, and so cannot read xar.
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "base/dynamic_library.h"

#ifdef GPUBIN_STATIC_LIBARCHIVE
#define XAR_FUNCTION(X)
#else
#define XAR_FUNCTION(X) X(archive_read_support_format_xar)
#endif

#define ARCHIVE_FUNCTIONS(X)                    \
  X(archive_entry_clone)                        \
  X(archive_entry_filetype)                     \
  X(archive_entry_free)                         \
  X(archive_entry_hardlink)                     \
  X(archive_entry_is_encrypted)                 \
  X(archive_entry_pathname)                     \
  X(archive_entry_set_size)                     \
  X(archive_entry_size)                         \
  X(archive_entry_symlink)                      \
  X(archive_error_string)                       \
  X(archive_filter_bytes)                       \
  X(archive_filter_code)                        \
  X(archive_format)                             \
  X(archive_read_data_block)                    \
  X(archive_read_free)                          \
  X(archive_read_has_encrypted_entries)         \
  X(archive_read_new)                           \
  X(archive_read_next_header)                   \
  X(archive_read_open_memory)                   \
  X(archive_read_open_memory2)                  \
  X(archive_read_support_filter_bzip2)          \
  X(archive_read_support_filter_compress)       \
  X(archive_read_support_filter_gzip)           \
  X(archive_read_support_filter_lz4)            \
  X(archive_read_support_filter_lzip)           \
  X(archive_read_support_filter_lzma)           \
  X(archive_read_support_filter_rpm)            \
  X(archive_read_support_filter_xz)             \
  X(archive_read_support_filter_zstd)           \
  X(archive_read_support_format_7zip)           \
  X(archive_read_support_format_ar)             \
  X(archive_read_support_format_cab)            \
  X(archive_read_support_format_cpio)           \
  X(archive_read_support_format_empty)          \
  X(archive_read_support_format_iso9660)        \
  X(archive_read_support_format_rar)            \
  X(archive_read_support_format_rar5)           \
  X(archive_read_support_format_raw)            \
  X(archive_read_support_format_tar)            \
  XAR_FUNCTION(X)                               \
  X(archive_read_support_format_zip_seekable)   \
  X(archive_read_support_format_zip_streamable) \
  X(archive_write_close)                        \
  X(archive_write_data)                         \
  X(archive_write_free)                         \
  X(archive_write_header)                       \
  X(archive_write_new)                          \
  X(archive_write_open)                         \
  X(archive_write_set_bytes_in_last_block)      \
  X(archive_write_set_format_zip)

namespace gpubin::app {

using ArchiveHandle = std::unique_ptr<archive, int (*)(archive*)>;

class Libarchive {
 public:
  ARCHIVE_FUNCTIONS(DYNAMIC_DECLARE)

  // Opens the library on the first call. The error says why it cannot be used.
  static const internal::Result<Libarchive>& get();

  // Returns a reader that knows no format and no compression yet.
  ArchiveHandle new_reader() const;

  // Teaches a reader each compression that libarchive undoes without starting another program.
  // LZMA and compress(1) have signatures so short that ordinary data has them by chance, so they
  // are optional.
  void add_filters(archive* reader, bool with_weak_signatures) const;

  // Teaches a reader each format of archive. A zip is read through its directory. A compressed file
  // that is no archive has one member, named "data".
  void add_formats(archive* reader) const;

 private:
  using Support = int (*)(archive*);

  static internal::Result<Libarchive> open();
  internal::Result<> bind();
  std::vector<Support> built_in(std::initializer_list<Support> filters) const;

  std::vector<Support> filters_;
  std::vector<Support> weak_filters_;
};

}  // namespace gpubin::app
