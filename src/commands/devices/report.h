// Words the result of `gpubin devices`, as text and as the JSON that docs/json.md describes.
#pragma once

#include "commands/common/json.h"
#include "commands/devices/devices.h"

namespace gpubin::app {

std::string text_of(const DevicesReport& report);
Json to_json(const DevicesReport& report);

}  // namespace gpubin::app
