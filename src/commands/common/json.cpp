#include "commands/common/json.h"

#include <nlohmann/json.hpp>

namespace gpubin::app {

void add_support_level(Json& item, const SupportLevel& level) {
  item["coverage"] = to_string(level.coverage);
  item["fit"] = to_string(level.fit);
  item["uncertain"] = level.uncertain;
  item["oldest_runtime"] = level.oldest_runtime;
  item["oldest_runtime_version"] = level.oldest_runtime_version;
}

std::string json_text(const Json& value, bool one_line) {
  // Paths and symbols need not be UTF-8, but JSON must. Escaping the rest keeps a terminal safe.
  return value.dump(one_line ? -1 : 2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

void add_error(Json& item, const Error& error) {
  item["error"] = error.what();
  item["status"] = error_code(error.status());
}

// It is one line, like the result of `devices`, since many nodes may write to one file.
std::string failure_json(const Error& error) {
  const Json details = {{"code", error_code(error.status())}, {"message", error.what()}};
  return json_text({{"error", details}}, /*one_line=*/true) + "\n";
}

}  // namespace gpubin::app
