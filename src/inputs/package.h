// Reads the entries of a package, one at a time: a wheel, a tarball, a .deb, a compressed file, or
// anything else that package_kind() recognises.
#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <gpubin/gpubin.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "inputs/libarchive.h"
#include "inputs/package_kind.h"
#include "inputs/page_trimmer.h"
#include "inputs/spool.h"

namespace gpubin::app {

// The most bytes that a member, or a pipe, may hold.
uint64_t max_unpacked_size(const FileOptions& limits);

// Whether `part` lies inside `whole`, in memory.
bool lies_in(std::string_view part, std::string_view whole);

struct PackageEntry {
  enum class Type : uint8_t { File, Folder, HardLink, SymbolicLink, Other };
  std::string name;
  Type type;
  std::string link_target{};
};

// Every error that it throws names the package, and the member where there is one.
class PackageReader {
 public:
  // Is told how many of the package's own bytes have been read.
  using PositionCallback = std::function<void(uint64_t position)>;
  // Is shown the first part of a large member, and says whether the whole is needed.
  using Filter = std::function<bool(std::string_view front)>;

  // `bytes` must outlive the reader. `path` is for messages.
  PackageReader(std::string_view bytes, PackageKind kind, std::string path,
                const FileOptions& limits, PositionCallback on_position = {});

  std::optional<PackageEntry> next();
  // All that libarchive knows of the current entry. It lasts until the next.
  archive_entry* entry() const { return entry_; }

  // Returns the bytes of the current file, or nothing if it is encrypted or `is_wanted` refuses it.
  // A file that is stored as it is comes back as a part of the package's own bytes. Any other lasts
  // until the next call.
  std::optional<std::string_view> read(const Filter& is_wanted);
  // Leads to a file that has just the bytes that read() returned. It is empty if there is none.
  std::string path_of_copy() const { return spool_.path(); }

  // After read() has thrown, whether the remaining entries are lost too.
  bool is_broken() const { return broken_; }

  // Makes the checks that need every entry to have been read. A container's layer may lack the
  // blocks of zeros that end a tarball.
  void finish(bool require_end_marker);

 private:
  uint64_t position() const;
  void report_position() const;
  std::string_view next_piece();
  Error failure(int status);
  Error damage(const std::string& cause) const;
  void check_size(uint64_t size) const;

  const Libarchive& calls_;
  ArchiveHandle reader_;
  std::string_view bytes_;
  PageTrimmer trimmer_{bytes_};
  std::string path_;
  uint64_t max_size_;
  PositionCallback on_position_;
  std::future<std::optional<std::string>> gzip_damage_;
  bool broken_ = false;
  size_t encrypted_members_ = 0;
  std::string first_encrypted_member_;

  // The current member.
  archive_entry* entry_ = nullptr;
  std::string member_;
  uint64_t delivered_ = 0;  // How many of its bytes next_piece() has returned.
  uint64_t hole_ = 0;       // How many zeros come before `block_`, in a sparse file.
  std::string_view block_;
  bool at_end_ = false;
  Spool spool_;
};

}  // namespace gpubin::app
