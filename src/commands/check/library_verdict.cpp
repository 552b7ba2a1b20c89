#include "commands/check/library_verdict.h"

#include <algorithm>

#include "base/errors.h"
#include "contents/processor_names.h"

namespace gpubin::app {
namespace {

// Such as "CUDA 12.9 or older". It is empty if any toolkit will do.
std::string toolkits_in_words(std::string_view oldest, std::string_view newest) {
  if (oldest.empty()) return newest.empty() ? "" : fmt::format("CUDA {} or older", newest);
  return newest.empty() ? fmt::format("CUDA {} or later", oldest)
                        : fmt::format("CUDA {} to {}", oldest, newest);
}

// Returns nothing if no kind of build can be named that differs from this one.
std::optional<Fix> build_to_install(const KnownLibrary& library, const Gpu& gpu,
                                    const std::string& processor, const Fix& rebuild,
                                    bool has_code) {
  const std::string_view oldest = rebuild.detail("oldest_cuda");
  const std::string_view newest =
      rebuild.detail(rebuild.code == "older_toolkit" ? "cuda" : "newest_cuda");
  const std::string_view release = last_release_for(library, processor);
  const std::string toolkits = toolkits_in_words(oldest, newest);
  if (has_code && toolkits.empty()) return std::nullopt;

  Fix fix{"install_build", "", {{"library", std::string(library.name)}, {"target", processor}}};
  if (!oldest.empty()) fix.details.emplace_back("oldest_cuda", oldest);
  if (!newest.empty()) fix.details.emplace_back("newest_cuda", newest);
  if (has_code) {
    fix.text = fmt::format("install a build of {} for {}", library.name, toolkits);
    return fix;
  }
  const std::string which = toolkits.empty() ? "" : fmt::format(" (a build for {})", toolkits);
  if (release.empty()) {
    fix.text =
        fmt::format("install a release of {} that supports {}{}", library.name, gpu.name, which);
  } else {
    fix.details.emplace_back("newest_version", release);
    fix.text = fmt::format("install {} {}, the last that supports {}{}", library.name, release,
                           gpu.name, which);
  }
  return fix;
}

}  // namespace

Advice advise_on_library(const KnownLibrary& library, const Gpu& gpu, const GpuResult& result,
                         bool has_code) {
  const Advice& given = result.advice;
  Advice advice{{}, given.all_needed};
  std::ranges::remove_copy_if(given.fixes, std::back_inserter(advice.fixes), &Fix::is_rebuild);
  for (const Fix& fix : given.fixes) {
    if (!fix.is_rebuild()) continue;
    if (auto build = build_to_install(library, gpu, processor_of(result.target), fix, has_code)) {
      advice.fixes.push_back(std::move(*build));
      break;
    }
  }
  if (library.has(KnownLibrary::OpenSource) && !given.all_needed)
    std::ranges::copy_if(given.fixes, std::back_inserter(advice.fixes), &Fix::is_rebuild);
  advice.all_needed &= advice.fixes.size() > 1;
  return advice;
}

bool can_install_together(const Fix& a, const Fix& b) {
  const auto is_unversioned = [](const Fix& fix) {
    return fix.code == "install_build" && !fix.detail("library").empty() &&
           fix.detail("newest_version").empty();
  };
  return is_unversioned(a) && is_unversioned(b) &&
         a.detail("oldest_cuda") == b.detail("oldest_cuda") &&
         a.detail("newest_cuda") == b.detail("newest_cuda");
}

Fix install_together(const Fix& fix, const std::vector<std::string>& libraries, const Gpu& gpu) {
  const std::string toolkits =
      toolkits_in_words(fix.detail("oldest_cuda"), fix.detail("newest_cuda"));
  Fix all = fix;
  std::erase_if(all.details, [](const auto& detail) { return detail.first == "library"; });
  all.text =
      fmt::format("install releases of {} that support {}{}", internal::in_words(libraries),
                  gpu.name, toolkits.empty() ? "" : fmt::format(" (builds for {})", toolkits));
  return all;
}

}  // namespace gpubin::app
