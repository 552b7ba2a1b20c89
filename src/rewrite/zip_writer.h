// Writes a zip with libarchive.
#pragma once

#include "inputs/libarchive.h"
#include "output/output_file.h"

namespace gpubin::app {

using EntryHandle = std::unique_ptr<archive_entry, void (*)(archive_entry*)>;

// Returns a copy that outlives the reader's next step.
EntryHandle copy_of_entry(archive_entry* entry);

class ZipWriter {
 public:
  explicit ZipWriter(internal::OutputFile& output);
  ZipWriter(const ZipWriter&) = delete;
  ZipWriter& operator=(const ZipWriter&) = delete;
  ~ZipWriter() = default;

  // The member gets the entry's name, type, mode and time. The entry gets the size of `bytes`.
  void add(archive_entry* entry, std::string_view bytes);
  void finish();

 private:
  void check(bool succeeded) const;

  internal::OutputFile& output_;
  internal::Result<> written_;
  ArchiveHandle writer_;
};

}  // namespace gpubin::app
