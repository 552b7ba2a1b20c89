#include "commands/prune/wheel.h"

#include <zlib.h>

#include "base/errors.h"
#include "inputs/package.h"
#include "rewrite/read_back.h"
#include "rewrite/wheel_record.h"
#include "rewrite/zip_writer.h"

namespace gpubin::app {
namespace {

// It is empty if the member is encrypted, which PackageReader::finish() then reports.
std::string_view read_whole(PackageReader& reader, const PackageEntry& entry) {
  if (entry.type != PackageEntry::Type::File) return "";
  return reader.read([](std::string_view) { return true; }).value_or("");
}

struct Member {
  std::string name;
  uLong checksum;

  Member(std::string member_name, std::string_view bytes)
      : name(std::move(member_name)),
        checksum(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size())) {}
  bool operator==(const Member&) const = default;
};

class WheelPruner {
 public:
  WheelPruner(FilePruner& pruner, const SourceFile& source, internal::OutputFile& output)
      : pruner_(pruner), source_(source), zip_(output) {}

  // Returns the members that it wrote.
  std::vector<Member> write(const PackageProgress& on_progress) {
    std::string member;
    PackageReader reader(source_.bytes.text(), PackageKind::Zip, source_.name,
                         pruner_.request().reading,
                         [&](uint64_t position) { on_progress(member, position); });
    // These wait until it is known what changed.
    std::vector<std::tuple<std::string, EntryHandle, std::string>> held;
    while (const std::optional<PackageEntry> entry = reader.next()) {
      member = source_.name + "/" + entry->name;
      const std::string_view bytes = read_whole(reader, *entry);
      if (is_record(entry->name) || is_record_signature(entry->name)) {
        held.emplace_back(entry->name, copy_of_entry(reader.entry()), bytes);
      } else {
        add(entry->name, reader.entry(), pruned(member, entry->name, bytes));
      }
    }
    reader.finish(/*require_end_marker=*/false);
    for (const auto& [name, entry, bytes] : held) {
      if (is_record(name)) {
        add(name, entry.get(), updated_record(bytes, changes_));
      } else if (changes_.empty()) {
        add(name, entry.get(), bytes);
      } else {
        pruner_.report().notes.push_back(
            fmt::format("The signature {} no longer holds, so it was left out.", printable(name)));
      }
    }
    zip_.finish();
    return std::move(written_);
  }

 private:
  // The result lasts until the next call.
  std::string_view pruned(const std::string& path, const std::string& name,
                          std::string_view bytes) {
    const Origin origin{.folder_end = source_.origin.folder_end,
                        .member_start = source_.name.size() + 1};
    const auto store = [&](const Pieces& contents) {
      spool_.clear();
      for (const internal::Blob& piece : contents) spool_.append(piece.bytes.text());
      bytes = spool_.bytes();
      return Bytes(bytes.data(), bytes.size());
    };
    if (pruner_.prune({path, {bytes.data(), bytes.size()}, origin, false}, store))
      changes_[name] = hash_and_size(bytes);
    return bytes;
  }

  void add(const std::string& name, archive_entry* entry, std::string_view bytes) {
    zip_.add(entry, bytes);
    written_.emplace_back(name, bytes);
  }

  FilePruner& pruner_;
  const SourceFile& source_;
  ZipWriter zip_;
  Spool spool_;
  std::map<std::string, std::string> changes_;
  std::vector<Member> written_;
};

std::vector<Member> members_of(Bytes wheel, const FileOptions& reading) {
  PackageReader reader(wheel.text(), PackageKind::Zip, "the pruned wheel", reading);
  std::vector<Member> members;
  while (const std::optional<PackageEntry> entry = reader.next())
    members.emplace_back(entry->name, read_whole(reader, *entry));
  return members;
}

}  // namespace

bool is_wheel(const SourceFile& source) {
  if (!source.bytes.starts_with("PK") || package_kind(source.bytes.text()) != PackageKind::Zip)
    return false;
  PackageReader reader(source.bytes.text(), PackageKind::Zip, source.name, {});
  while (const std::optional<PackageEntry> entry = reader.next()) {
    if (is_record(entry->name)) return true;
  }
  return false;
}

void prune_wheel(FilePruner& pruner, const SourceFile& source, internal::OutputFile& output,
                 const PackageProgress& on_progress) {
  const std::vector<Member> written = WheelPruner(pruner, source, output).write(on_progress);
  if (members_of(read_back(output).bytes, pruner.request().reading) == written) return;
  throw Error(GPUBIN_ERROR_INTERNAL,
              fmt::format("{}: the pruned wheel was not kept, because it reads back differently",
                          printable(source.name)));
}

}  // namespace gpubin::app
