// Words the result of `gpubin size`, as text and as the JSON that docs/json.md describes.
#pragma once

#include "commands/common/json.h"
#include "commands/common/page.h"
#include "commands/common/remarks.h"
#include "commands/size/size.h"

namespace gpubin::app {

inline constexpr size_t kDefaultTop = 10;

// `top` is the most files or kernels to show, or 0 for all.
std::string text_of(const SizeRequest& request, const SizeReport& report, size_t top,
                    const Screen& screen = {});
std::vector<Remark> remarks_on(const SizeReport& report);
Json to_json(const SizeRequest& request, const SizeReport& report);

}  // namespace gpubin::app
