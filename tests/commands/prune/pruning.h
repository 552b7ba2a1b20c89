#pragma once

#include "support/json.h"

namespace test {

struct Pruned {
  std::string path;
  nlohmann::json report;

  // The code of each obstacle in the first file.
  Strings obstacles() const {
    Strings codes;
    for (const nlohmann::json& part : report.at("files").at(0).at("left_alone"))
      codes.push_back(part.at("code"));
    return codes;
  }
};

// Prunes into the scratch folder, and throws unless that succeeds.
inline Pruned prune(const std::string& input, const std::string& targets, Strings flags = {}) {
  static int count = 0;
  const std::string path = scratch_folder() / ("pruned" + std::to_string(++count));
  flags.insert(flags.begin(), {"prune", "--json", input, "--target", targets, "-o", path});
  const Outcome outcome = gpubin_cli(flags);
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  return {path, json_of(outcome)};
}

// The targets of each bundle, joined by blanks.
inline Strings contents_of(const std::string& path) {
  const gpubin::File file = gpubin::File::open(path);
  Strings bundles(file.info().bundle_count);
  for (size_t bundle = 0; bundle < bundles.size(); ++bundle) {
    for (const std::string& target : targets_of(file, bundle))
      bundles[bundle] += (bundles[bundle].empty() ? "" : " ") + target;
  }
  return bundles;
}

// Returns what a command prints, and throws unless it succeeds.
inline std::string output_of(const Strings& command) {
  const Outcome outcome = execute(command);
  if (outcome.status != 0)
    throw std::runtime_error(command.front() + ": " + outcome.out + outcome.err);
  return outcome.out;
}

}  // namespace test
