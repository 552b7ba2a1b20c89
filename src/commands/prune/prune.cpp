#include "commands/prune/prune.h"

#include <llvm/ADT/STLExtras.h>

#include <filesystem>
#include <set>

#include "commands/prune/wheel.h"
#include "inputs/file_errors.h"
#include "output/output_folder.h"
#include "rewrite/read_back.h"

namespace gpubin::app {
namespace {

namespace fs = std::filesystem;
using internal::Existing;
using internal::OutputFile;

void write(OutputFile& output, const Pieces& contents) {
  output.reserve(size_of(contents));
  for (const internal::Blob& piece : contents) or_throw(output.write(piece.bytes.text()));
}

bool lies_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative =
      fs::weakly_canonical(fs::absolute(path)).lexically_relative(fs::canonical(folder));
  return !relative.empty() && *relative.begin() != "..";
}

void make_folders_above(const fs::path& path) {
  // If this fails, so does creating the output, which gives the error.
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
}

// Copies what is on disk, and has each file pruned on the way.
class Copier {
 public:
  Copier(const PruneRequest& request, const ProgressCallback& on_progress)
      : request_(request), pruner_(request), on_progress_(on_progress) {}

  PruneReport prune_file() {
    fs::path destination = request_.output;
    if (fs::is_directory(destination) || !destination.has_filename())
      destination /= fs::path(request_.path).filename();
    if (internal::is_same_file(destination, request_.path))
      throw invalid_argument("cannot write {}: it is the input", printable(destination.native()));
    const fs::file_status existing = fs::symlink_status(destination);
    if (fs::is_other(existing) || fs::is_directory(existing) || destination == "-")
      throw invalid_argument("cannot write {}: it is not a regular file",
                             printable(destination.native()));
    if (fs::exists(existing) && !request_.replace_existing) {
      throw Error(GPUBIN_ERROR_IO, fmt::format("cannot write {}: it exists; --force replaces it",
                                               printable(destination.native())));
    }
    progress_.total_bytes = fs::file_size(request_.path);
    make_folders_above(destination);
    OutputFile output = or_throw(OutputFile::create(
        destination, request_.replace_existing ? Existing::Replace : Existing::Refuse));
    working_on(request_.path, [&] { copy_file(request_.path, {.named = true}, output); });
    pruner_.require_every_gpu();
    or_throw(output.commit());
    return finish(destination);
  }

  PruneReport prune_folder() {
    if (lies_within(request_.output, request_.path))
      throw invalid_argument("cannot write {}: it is inside the input", printable(request_.output));
    // In this order, a folder comes before what it holds.
    const std::set<fs::directory_entry> entries(fs::recursive_directory_iterator(request_.path),
                                                {});
    for (const fs::directory_entry& entry : entries)
      progress_.total_bytes += fs::is_regular_file(entry.symlink_status()) ? entry.file_size() : 0;
    make_folders_above((fs::path(request_.output) / "").parent_path());
    internal::OutputFolder folder = or_throw(internal::OutputFolder::create(request_.output));
    const auto copy_of = [&](const fs::path& path) {
      return folder.add(path.lexically_relative(request_.path));
    };
    for (const fs::directory_entry& entry : entries)
      working_on(entry.path(), [&] { copy_entry(entry, copy_of(entry)); });
    pruner_.require_every_gpu();
    // A folder may be read-only, so its mode is set last.
    for (const fs::directory_entry& entry : llvm::reverse(entries)) {
      if (fs::is_directory(entry.symlink_status()))
        fs::permissions(copy_of(entry), entry.status().permissions());
    }
    or_throw(folder.commit());
    return finish(request_.output);
  }

 private:
  PruneReport finish(const std::string& output) {
    pruner_.report().output = output;
    return std::move(pruner_.report());
  }

  void show_progress(std::string_view path, uint64_t position) {
    if (!on_progress_) return;
    progress_.path = path;
    progress_.done_bytes = pruner_.report().old_bytes + position;
    on_progress_(progress_);
  }

  // Returns whether the file changed.
  bool copy_file(const std::string& path, const Origin& origin, OutputFile& output) {
    show_progress(path, 0);
    const internal::Result<internal::Blob> mapping = internal::map_file(path);
    if (!mapping) or_throw<void>(internal::within(printable(path), mapping.error()));
    const SourceFile source{path, mapping->bytes, origin, true};
    internal::Blob written;
    const auto store = [&](const Pieces& contents) {
      write(output, contents);
      written = read_back(output);
      return written.bytes;
    };
    output.set_mode(static_cast<mode_t>(fs::status(path).permissions() & fs::perms::all));
    bool changed = !pruner_.is_excluded(source) &&
                   (origin.named || pruner_.is_package_with_gpu_code(source)) && is_wheel(source);
    if (changed) {
      prune_wheel(pruner_, source, output, std::bind_front(&Copier::show_progress, this));
    } else {
      changed = pruner_.prune(source, store);
      if (!changed) write(output, {*mapping});
    }
    pruner_.report().old_bytes += source.bytes.size();
    pruner_.report().new_bytes += fs::file_size(output.path_for_reading());
    show_progress(path, 0);
    return changed;
  }

  void copy_entry(const fs::directory_entry& entry, const fs::path& copy) {
    const std::string& path = entry.path();
    struct stat status{};
    if (lstat(path.c_str(), &status) != 0)
      throw fs::filesystem_error("", path, {errno, std::generic_category()});
    if (S_ISDIR(status.st_mode)) {
      fs::create_directory(copy);
    } else if (S_ISLNK(status.st_mode)) {
      fs::copy_symlink(path, copy);
    } else if (!S_ISREG(status.st_mode)) {
      pruner_.report().notes.push_back(fmt::format(
          "{} is not a file, a folder or a link, so it was left out.", printable(path)));
    } else if (const auto [first, added] =
                   copies_.try_emplace({status.st_dev, status.st_ino}, copy);
               !added) {
      fs::create_hard_link(first->second, copy);
    } else {
      OutputFile output = or_throw(OutputFile::create(copy, Existing::Refuse));
      const bool changed = copy_file(path, {.folder_end = request_.path.size()}, output);
      or_throw(output.commit());
      // Python takes a .pyc for stale unless its source has the time that it recorded.
      if (!changed) fs::last_write_time(copy, entry.last_write_time());
    }
  }

  const PruneRequest& request_;
  FilePruner pruner_;
  const ProgressCallback& on_progress_;
  Progress progress_{.path = "", .started_inputs = 1, .total_inputs = 1};
  std::map<std::pair<dev_t, ino_t>, fs::path> copies_;  // So that hard links stay links.
};

}  // namespace

PruneReport prune(const PruneRequest& request, const ProgressCallback& on_progress) {
  if (request.output.empty()) throw invalid_argument("the name of the output is empty");
  Copier copier(request, on_progress);
  try {
    const fs::file_status input = fs::status(request.path);
    if (request.path == "-" || fs::is_other(input))
      throw invalid_argument("{} is not a file or a folder", printable(request.path));
    return fs::is_directory(input) ? copier.prune_folder() : copier.prune_file();
  } catch (const fs::filesystem_error& error) {
    const fs::path path = error.path1().empty() ? fs::path(request.path) : error.path1();
    throw Error(GPUBIN_ERROR_IO,
                fmt::format("{}: {}", printable(path.native()), error.code().message()));
  }
}

}  // namespace gpubin::app
