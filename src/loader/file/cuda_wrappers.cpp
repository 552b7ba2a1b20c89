#include "loader/file/cuda_wrappers.h"

#include <unordered_set>

#include "binary/host_pointers.h"

namespace gpubin::internal {

void mark_relinkable(const HostFile& host, std::span<Bundle> bundles) {
  const HostSection* wrappers = host.section(".nvFatBinSegment");
  // nvcc runs a device link even if there is nothing to link. An object's relocatable fatbins may
  // be in other objects.
  if (!wrappers || (host.linked && !host.section("__nv_relfatbin"))) return;

  HostPointers pointers(host, *wrappers);
  std::unordered_set<const char*> linked;
  // A wrapper has 24 bytes, but a linker may put padding between two.
  for (uint64_t start = 0; start < wrappers->data.size(); start += sizeof(uint64_t)) {
    if (!wrappers->data.after(start).starts_with(kLinkedWrapperStart)) continue;
    if (const auto fatbin = pointers.follow(start + kLinkedWrapperStart.size()))
      linked.insert(fatbin->bytes.data());
  }
  for (Bundle& bundle : bundles) bundle.relinkable = linked.contains(bundle.extent.data());
}

}  // namespace gpubin::internal
