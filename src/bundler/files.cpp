#include "bundler/files.h"

#include <llvm/Support/FileSystem.h>
#include <unistd.h>

#include <set>

#include "binary/mapping.h"
#include "output/output_file.h"

namespace gpubin::bundler {

Result<Blob> read_input(const std::string& path) {
  constexpr uint64_t kMaxPipeSize = Limits().bundle_size;
  if (path == "-") return in_file("standard input", read_to_end(STDIN_FILENO, kMaxPipeSize));
  Result<Blob> contents = Descriptor::open(path).and_then(
      [](const Descriptor& file) { return map_file(file, kMaxPipeSize); });
  // It is the one device that has an end, and clang's host input for a HIP fat binary.
  if (!contents && llvm::sys::fs::equivalent(path, "/dev/null")) return blob_of("");
  return in_file(path, std::move(contents));
}

Result<> check_inputs_are_safe(std::span<const std::string> inputs,
                               std::span<const std::string> outputs) {
  for (const std::string& output : outputs) {
    for (const std::string& input : inputs) {
      if (is_same_file(output == "-" ? "/dev/stdout" : output, input == "-" ? "/dev/stdin" : input))
        return refuse("the output {:?} would overwrite the input {:?}", output, input);
    }
  }
  return {};
}

Result<> check_outputs_differ(std::span<const std::string> outputs) {
  std::set<std::string> destinations;
  for (const std::string& output : outputs) {
    const std::optional<std::string> destination = file_written_by(output);
    if (destination && !destinations.insert(*destination).second)
      return refuse("two outputs would be written to {:?}", output);
  }
  return {};
}

Result<> write_outputs(const Options& options, std::span<const Pieces> contents) {
  std::vector<OutputFile> files;
  for (size_t i = 0; i < contents.size(); ++i) {
    if (options.verbose || options.dry_run) {
      say("{} {} to {}", options.dry_run ? "would write" : "writing",
          counted(size_of(contents[i]), "byte"), printable(options.outputs[i]));
    }
    if (options.dry_run) continue;
    OutputFile file = TRY(OutputFile::create(options.outputs[i], Existing::Follow));
    file.reserve(size_of(contents[i]));
    for (const Blob& piece : contents[i]) TRY(file.write(piece.bytes.text()));
    TRY(file.finish());
    files.push_back(std::move(file));
  }
  for (OutputFile& file : files) TRY(file.commit());
  return {};
}

}  // namespace gpubin::bundler
