// Formats that can hold GPU code and that gpubin does not read. They are refused by name, because
// "no GPU code here" would be a wrong answer.
#pragma once

#include "base/bytes.h"

namespace gpubin::internal {

Result<> refuse_unreadable_file(Bytes bytes);

}  // namespace gpubin::internal
