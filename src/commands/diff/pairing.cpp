#include "commands/diff/pairing.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <map>

namespace gpubin::app {
namespace {

std::string as_it_is(const std::string& path) { return path; }

// The number of a GPU is no version, so gfx90a, sm_80 and sm-80 stay.
std::string without_versions(const std::string& path) {
  static const llvm::Regex kVersion(
      "(\\.so)(\\.[0-9]+)+"         // libnccl.so.2.30.7
      "|-[0-9a-f]{8}(\\.)"          // The hash that auditwheel adds.
      "|(cpython|cp|cu)-?[0-9]+"    // The Python or the CUDA that it is for.
      "|[0-9]+(\\.[0-9]+)+"         // torch-2.10.0
      "|[-_][0-9]+(\\.(so|dll))");  // cublas64_12.dll
  std::string text = path;
  // Each round reads the whole path, and a package's member may have a name of any length.
  constexpr size_t kMostVersions = 64;
  for (size_t round = 0, before = SIZE_MAX; text.size() < before && round < kMostVersions;
       ++round) {
    before = text.size();
    text = kVersion.sub(R"(\1\3\4\6)", text);
  }
  return text;
}

std::string name_without_versions(const std::string& path) {
  return without_versions(path.substr(path.rfind('/') + 1));
}

}  // namespace

std::vector<PathPair> pair_paths(std::span<const std::string> before,
                                 std::span<const std::string> after) {
  if (before.size() == 1 && after.size() == 1) return {{0, 0}};
  std::vector<PathPair> pairs(before.size());
  for (size_t index = 0; index < pairs.size(); ++index) pairs[index].before = index;
  std::vector<bool> taken(after.size());
  for (const auto key_of : {as_it_is, without_versions, name_without_versions}) {
    std::multimap<std::string, size_t> free;
    for (size_t index = 0; index < after.size(); ++index) {
      if (!taken[index]) free.emplace(key_of(after[index]), index);
    }
    for (size_t index = 0; index < before.size(); ++index) {
      if (pairs[index].after) continue;
      const auto [match, end] = free.equal_range(key_of(before[index]));
      if (match == end) continue;
      pairs[index].after = match->second;
      taken[match->second] = true;
      free.erase(match);
    }
  }
  for (size_t index = 0; index < after.size(); ++index) {
    if (!taken[index]) pairs.push_back({std::nullopt, index});
  }
  return pairs;
}

}  // namespace gpubin::app
