// Words the answer of a check in one line.
#pragma once

#include <string>
#include <vector>

#include "commands/check/check.h"

namespace gpubin::app {

// Returns "will run", "may run", "will run only in part", "will not run", or words that say that
// this could not be found out. The files are taken together.
std::string_view verb_for(const std::vector<const FileResult*>& files, size_t gpu);

// Such as "torch.whl will run on A100 and H100, but will not run on V100." `subject` is printable.
std::string verdict_line(const std::string& subject, const CheckReport& report);

}  // namespace gpubin::app
