// The files that container images are made of, from a folder or from the members of an archive.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "inputs/oci/manifest.h"
#include "inputs/spool.h"

namespace gpubin::app {

// Returns the files of a folder, which are mapped when they are first asked for.
LayoutFiles files_in_folder(const std::string& folder);

// Whether a member of an archive has the sort of name that the parts of an image have.
bool may_be_part_of_image(std::string_view path);

// The members of an archive that may belong to an image. They are held back until the archive's
// end, because the list of images usually comes last. Paths are as path_in_image() returns them.
class HeldMembers {
 public:
  explicit HeldMembers(std::string_view archive) : archive_(archive) {}

  // Holds the member if it looks like a part of an image, and returns whether it does.
  bool hold(const std::string& path, std::string_view bytes);
  // Docker writes a layer that occurs twice as a link.
  void hold_link(const std::string& path, const std::string& target);

  // How many bytes had to be copied, because the archive is compressed.
  size_t copied_bytes() const { return spool_.size(); }
  // The paths of the files, in order of name.
  std::vector<std::string> paths() const;
  // The folders that may be layouts. Each is empty or ends with a slash.
  std::set<std::string> candidate_folders() const;
  // The result lasts until the next call of hold().
  std::optional<std::string_view> find(const std::string& path);

 private:
  struct Place {
    bool is_copy;
    size_t offset;
    size_t size;
  };

  std::string_view archive_;
  Spool spool_;
  std::map<std::string, Place> files_;
  std::map<std::string, std::string> links_;
};

}  // namespace gpubin::app
