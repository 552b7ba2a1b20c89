#include "inputs/oci/layout.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include "base/errors.h"
#include "inputs/package.h"

namespace gpubin::app {
namespace {

std::string_view name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// A layer with no entries is only the zeros that end a tarball.
bool is_json_or_layer(std::string_view bytes) {
  const std::string_view text = internal::trimmed(bytes);
  return text.starts_with('{') || text.starts_with('[') ||
         bytes.find_first_not_of('\0') == std::string_view::npos ||
         package_kind(bytes) != PackageKind::None;
}

}  // namespace

LayoutFiles files_in_folder(const std::string& folder) {
  using Mappings = std::map<std::string, std::unique_ptr<llvm::MemoryBuffer>>;
  return [folder, mappings = std::make_shared<Mappings>()](
             const std::string& name) -> std::optional<std::string_view> {
    std::unique_ptr<llvm::MemoryBuffer>& mapping = (*mappings)[name];
    if (!mapping) {
      const std::string path = fmt::format("{}/{}", folder, name);
      if (!llvm::sys::fs::is_regular_file(path)) return std::nullopt;
      auto opened =
          llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
      if (!opened)
        throw Error(GPUBIN_ERROR_IO, printable(path) + ": " + opened.getError().message());
      mapping = std::move(*opened);
    }
    return mapping->getBuffer();
  };
}

bool may_be_part_of_image(std::string_view path) {
  return is_image_index_name(name_of(path)) || has_digest(path);
}

bool HeldMembers::hold(const std::string& path, std::string_view bytes) {
  if (!may_be_part_of_image(path) || files_.contains(path) || !is_json_or_layer(bytes))
    return false;
  if (lies_in(bytes, archive_)) {
    files_[path] = {false, static_cast<size_t>(bytes.data() - archive_.data()), bytes.size()};
  } else {
    const size_t offset = spool_.size();
    spool_.append(bytes);
    files_[path] = {true, offset, bytes.size()};
  }
  return true;
}

void HeldMembers::hold_link(const std::string& path, const std::string& target) {
  if (has_digest(path)) links_[path] = target;
}

std::vector<std::string> HeldMembers::paths() const {
  std::vector<std::string> paths;
  paths.reserve(files_.size());
  for (const auto& [path, place] : files_) paths.push_back(path);
  return paths;
}

std::set<std::string> HeldMembers::candidate_folders() const {
  std::set<std::string> folders;
  for (const auto& [path, place] : files_) {
    if (is_image_index_name(name_of(path))) folders.insert(path.substr(0, path.rfind('/') + 1));
  }
  return folders;
}

std::optional<std::string_view> HeldMembers::find(const std::string& path) {
  const auto link = links_.find(path);
  const auto file = files_.find(link == links_.end() ? path : link->second);
  if (file == files_.end()) return std::nullopt;
  const Place& place = file->second;
  return (place.is_copy ? spool_.bytes() : archive_).substr(place.offset, place.size);
}

}  // namespace gpubin::app
