// The generation of an AMD processor, which both the loader and the amdgpu plugin go by.
#pragma once

#include <string_view>

#include "base/number.h"

namespace gpubin::internal {

struct AmdGeneration {
  unsigned major = 0;  // 0 if the name is not a processor's.
  unsigned minor = 0;
  unsigned stepping = 0;

  bool is_at_least(unsigned first, unsigned second) const {
    return major > first || (major == first && minor >= second);
  }

  // Whether grid.sync() uses the hardware's global wave sync. On other processors, AMD's device
  // library counts in memory instead.
  bool syncs_grid_by_wave_sync() const { return major == 10 || (major == 9 && minor < 4); }
};

// `name` has a processor in it, as do "gfx90a:xnack-", "amdgcn-amd-amdhsa--gfx1030",
// "gfx1250-strict" and "gfx9-4-generic".
inline AmdGeneration amd_generation_of(std::string_view name) {
  const size_t at = name.rfind("gfx");
  if (at == std::string_view::npos) return {};
  name = name.substr(at + 3, name.find(':', at) - at - 3);
  const auto number = [&](size_t first, size_t length) {
    return parse_number<unsigned>(name.substr(first, length)).value_or(0);
  };
  const size_t dash = name.find('-');
  if (name.ends_with("-generic")) return {number(0, dash), number(dash + 1, 1)};
  name = name.substr(0, dash);
  if (name.size() < 3) return {};
  return {number(0, name.size() - 2), number(name.size() - 2, 1),
          parse_number<unsigned>(name.substr(name.size() - 1), 16).value_or(0)};
}

}  // namespace gpubin::internal
