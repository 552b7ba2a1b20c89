#include "rewrite/zip_writer.h"

#include "base/errors.h"
#include "inputs/utf8_locale.h"

namespace gpubin::app {
namespace {

const Libarchive& calls() { return Libarchive::get().value(); }

}  // namespace

EntryHandle copy_of_entry(archive_entry* entry) {
  EntryHandle copy(calls().archive_entry_clone(entry), calls().archive_entry_free);
  if (!copy) throw std::bad_alloc();
  return copy;
}

ZipWriter::ZipWriter(internal::OutputFile& output)
    : output_(output), writer_(calls().archive_write_new(), calls().archive_write_free) {
  if (!writer_) throw std::bad_alloc();
  const auto write = [](archive*, void* context, const void* data, size_t size) -> la_ssize_t {
    ZipWriter& self = *static_cast<ZipWriter*>(context);
    if (self.written_) self.written_ = self.output_.write({static_cast<const char*>(data), size});
    return self.written_ ? static_cast<la_ssize_t>(size) : -1;
  };
  const ScopedUtf8Locale locale;
  check(calls().archive_write_set_format_zip(writer_.get()) == ARCHIVE_OK &&
        // Otherwise the file is padded to a whole block, as for a tape.
        calls().archive_write_set_bytes_in_last_block(writer_.get(), 1) == ARCHIVE_OK &&
        calls().archive_write_open(writer_.get(), this, nullptr, write, nullptr) == ARCHIVE_OK);
}

void ZipWriter::add(archive_entry* entry, std::string_view bytes) {
  const ScopedUtf8Locale locale;
  calls().archive_entry_set_size(entry, static_cast<la_int64_t>(bytes.size()));
  check(calls().archive_write_header(writer_.get(), entry) == ARCHIVE_OK);
  while (!bytes.empty()) {
    const la_ssize_t taken = calls().archive_write_data(writer_.get(), bytes.data(),
                                                        std::min<size_t>(bytes.size(), 1 << 30));
    check(taken > 0);
    bytes.remove_prefix(static_cast<size_t>(taken));
  }
}

void ZipWriter::finish() { check(calls().archive_write_close(writer_.get()) == ARCHIVE_OK); }

void ZipWriter::check(bool succeeded) const {
  or_throw(written_);
  if (succeeded) return;
  const char* cause = calls().archive_error_string(writer_.get());
  throw Error(GPUBIN_ERROR_IO,
              fmt::format("cannot write the wheel: {}", printable(cause ? cause : "")));
}

}  // namespace gpubin::app
