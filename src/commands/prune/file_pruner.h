// Prunes the files of one request, one at a time, and keeps the report.
#pragma once

#include "commands/prune/prune.h"
#include "rewrite/image_proof.h"
#include "rewrite/splice.h"

namespace gpubin::app {

// Writes a file's new contents where they are to go, and returns them as they read back. They must
// stay readable until FilePruner::prune() returns.
using Store = std::function<Bytes(const Pieces& contents)>;

struct SourceFile {
  std::string name;
  Bytes bytes;
  Origin origin;
  bool is_on_disk;  // Then `name` is its path.
};

class FilePruner {
 public:
  // Throws if the request names no GPU.
  explicit FilePruner(const PruneRequest& request);

  const PruneRequest& request() const { return request_; }
  PruneReport& report() { return report_; }

  bool is_excluded(const SourceFile& source) const;
  // Whether it is a package with GPU code in some member.
  bool is_package_with_gpu_code(const SourceFile& source) const;

  // Returns false, and stores nothing, if the file is to stay as it is. Otherwise it stores the
  // pruned file and proves it. A file that the request named must have code for every GPU.
  bool prune(const SourceFile& source, const Store& store);

  // Throws unless each GPU has code in one of the files so far.
  void require_every_gpu();

 private:
  std::optional<File> open(const SourceFile& source);
  bool prune_opened(const SourceFile& source, const File& file, const Store& store);
  void leave_whole(const SourceFile& source, const Obstacle& obstacle);
  SelectedFile prove(const SelectedFile& before, Bytes written) const;
  void require_runtimes_to_unpack(const SelectedFile& before, const SelectedFile& after) const;

  const PruneRequest& request_;
  PruneReport report_;
};

}  // namespace gpubin::app
