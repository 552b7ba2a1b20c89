#include <nlohmann/json.hpp>

#include "commands/extract/report.h"

namespace gpubin::app {

Json to_json(const std::string& path, const ExtractReport& report) {
  Json result = {{"path", path}, {"errors", Json::array()}, {"outputs", Json::array()}};
  for (size_t index = 0; index < report.bundles.size(); ++index) {
    for (const ExtractedFile& file : report.bundles[index].files) {
      result["outputs"].push_back({{"path", file.path},
                                   {"bundle", index},
                                   {"image", file.image},
                                   {"target", file.target},
                                   {"size", file.size}});
    }
    for (const Error& error : report.bundles[index].errors)
      add_error(result["errors"].emplace_back(), error);
  }
  return result;
}

}  // namespace gpubin::app
