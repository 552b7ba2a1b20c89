#include "cli/support_level.h"

#include <nlohmann/json.hpp>

namespace gpubin::cli {

void add_support_level(Json& item, const inspect::SupportLevel& level) {
  item["coverage"] = to_string(level.coverage);
  item["fit"] = to_string(level.fit);
  item["uncertain"] = level.uncertain;
  item["oldest_runtime"] = level.oldest_runtime;
  item["oldest_runtime_version"] = level.oldest_runtime_version;
}

}  // namespace gpubin::cli
