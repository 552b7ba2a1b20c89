#include "loader/targets/rpc.h"

#include <algorithm>

namespace gpubin::internal {

std::vector<bool> parts_that_lead_to(size_t goal, size_t count, std::vector<Link> links) {
  std::ranges::sort(links, {}, &Link::to);
  std::vector<bool> leads(count);
  leads[goal] = true;
  for (std::vector<size_t> unvisited = {goal}; !unvisited.empty();) {
    const auto arriving = std::ranges::equal_range(links, unvisited.back(), {}, &Link::to);
    unvisited.pop_back();
    for (const Link& link : arriving) {
      if (!leads[link.from]) unvisited.push_back(link.from);
      leads[link.from] = true;
    }
  }
  return leads;
}

}  // namespace gpubin::internal
