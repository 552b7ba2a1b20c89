#include "inputs/process_maps.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <tuple>

#include "base/errors.h"
#include "base/maps_line.h"
#include "inputs/read_file.h"

namespace gpubin::app {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDeletedMark = " (deleted)";
constexpr size_t kMaxMapsSize = 1 << 30;

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

class Process {
 public:
  explicit Process(int pid) : pid_(pid), folder_(fmt::format("/proc/{}", pid)) {}

  std::vector<LoadedFile> files() const {
    std::vector<LoadedFile> files;
    for (const MappedFile& mapped : parse_process_maps(read_maps(), folder_ + "/maps")) {
      LoadedFile file{name_of(mapped), std::nullopt};
      file.path = find(mapped, file.name);
      // A file that is gone matters only if it was code. Much deleted shared memory is not.
      if (file.path ? is_regular(*file.path) : mapped.executable && !is_memory(file.name))
        files.push_back(std::move(file));
    }
    return files;
  }

 private:
  static bool is_regular(const std::string& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
  }

  // Compilers that run inside a process keep their output in these.
  static bool is_memory(const std::string& name) {
    return name.starts_with("/memfd:") || name.starts_with("/dev/zero") ||
           name.starts_with("/SYSV");
  }

  Error failure(std::string_view cause) const {
    return {GPUBIN_ERROR_IO, fmt::format("process {}: {}", pid_, cause)};
  }

  std::string read_maps() const {
    const std::string path = folder_ + "/maps";
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
    if (!file && (errno == EACCES || errno == EPERM))
      throw failure("there is no permission to see what it has loaded; run gpubin as root");
    if (!file && (errno == ENOENT || errno == ESRCH)) {
      throw failure(status_of("/proc/self") ? "there is no such process"
                                            : "it cannot be seen, because /proc is not mounted");
    }
    std::string text;
    try {
      text = read_file(path, kMaxMapsSize).bytes.text();
    } catch (const Error& error) {
      throw failure(fmt::format("{}: {}", path, error.what()));
    }
    if (text.empty()) throw failure("it has ended, or it is a thread of the kernel");
    return text;
  }

  // The kernel writes a newline as \012, but does not escape a backslash. The link has the truth.
  std::string name_of(const MappedFile& mapped) const {
    constexpr std::string_view kNewline = "\\012";
    std::string name = mapped.path;
    if (name.find(kNewline) == std::string::npos) return name;
    std::error_code error;
    const fs::path target = fs::read_symlink(own_copy(mapped), error);
    if (!error) return target;
    for (size_t at = 0; (at = name.find(kNewline, at)) != std::string::npos;)
      name.replace(at, kNewline.size(), "\n");
    return name;
  }

  std::string own_copy(const MappedFile& mapped) const {
    return fmt::format("{}/map_files/{}", folder_, mapped.range);
  }

  // The plain path is best, since files that lie beside it can then be found. The process's own
  // copy is always right, but only root may open it.
  std::optional<std::string> find(const MappedFile& mapped, const std::string& name) const {
    const auto is_it = [&](const std::string& path) {
      const auto status = status_of(path);
      return status && status->st_dev == mapped.device && status->st_ino == mapped.inode;
    };
    const std::string in_its_root = folder_ + "/root" + name;
    for (const std::string& path : {name, in_its_root}) {
      if (is_it(path)) return path;
    }
    // On btrfs and overlayfs, stat gives another device number than the kernel's list does.
    const auto there = status_of(in_its_root);
    if (there && there->st_dev != mapped.device && !name.ends_with(kDeletedMark) &&
        (there->st_ino == mapped.inode || !status_of(own_copy(mapped)))) {
      const auto here = status_of(name);
      return here && here->st_dev == there->st_dev && here->st_ino == there->st_ino ? name
                                                                                    : in_its_root;
    }
    if (status_of(own_copy(mapped))) return own_copy(mapped);
    if (is_it(folder_ + "/exe")) return folder_ + "/exe";
    std::error_code error;
    for (fs::directory_iterator entry(folder_ + "/fd", error), end;
         mapped.executable && entry != end; entry.increment(error)) {
      if (is_it(entry->path())) return entry->path();
    }
    return std::nullopt;
  }

  int pid_;
  std::string folder_;
};

}  // namespace

std::vector<MappedFile> parse_process_maps(std::string_view text, const std::string& place) {
  std::vector<MappedFile> files;
  std::map<std::tuple<uint64_t, uint64_t, std::string>, size_t> positions;
  for (size_t number = 1; !text.empty(); ++number) {
    const auto line = internal::parse_maps_line(internal::take_before(text, '\n'));
    if (!line) {
      throw Error(GPUBIN_ERROR_DAMAGED,
                  fmt::format("{}: line {} does not describe a mapping", printable(place), number));
    }
    if (line->path.empty() || (line->permissions[1] == 'w' && line->permissions[3] == 's'))
      continue;
    const MappedFile file{std::string(line->path), fmt::format("{:x}-{:x}", line->start, line->end),
                          makedev(line->device_major, line->device_minor), line->inode};
    const auto [position, is_new] =
        positions.try_emplace({file.device, file.inode, file.path}, files.size());
    if (is_new) files.push_back(file);
    files[position->second].executable |= line->permissions[2] == 'x';
  }
  return files;
}

std::vector<LoadedFile> files_loaded_by(int pid) { return Process(pid).files(); }

std::string without_deleted_mark(const std::string& name) {
  return name.substr(0, name.size() - (name.ends_with(kDeletedMark) ? kDeletedMark.size() : 0));
}

}  // namespace gpubin::app
