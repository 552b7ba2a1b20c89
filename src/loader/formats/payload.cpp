#include "loader/formats/payload.h"

#include "loader/formats/containers.h"
#include "loader/formats/fatbin.h"
#include "loader/formats/offload_binary.h"
#include "loader/vendors/amd/amd.h"
#include "loader/vendors/amd/processors.h"
#include "loader/vendors/nvidia/ptx.h"

namespace gpubin::internal {

Result<> add_payload(std::vector<Entry>& entries, std::string_view id, Bytes payload,
                     const Limits& limits, std::span<const Entry> earlier) {
  const Entry* twin = entries.size() < earlier.size() ? &earlier[entries.size()] : nullptr;
  const bool is_known = twin && twin->id == id && twin->label.target.vendor->traits.labels_suffice;
  Identity label{is_known ? twin->label.target : target_of_label(id)};
  if (!label.target.vendor->traits.labels_suffice) {
    if (payload.starts_with(kFatbinMagic) || payload.starts_with(kOffloadBinaryMagic)) {
      Bundle inner = TRY(read_container(payload, TRY(inside(limits, payload))));
      if (inner.error) return Failure(*inner.error);
      std::ranges::move(inner.entries, std::back_inserter(entries));
      return check_image_count(entries.size(), limits, payload);
    }
    if (is_ptx(payload)) label = TRY(identify_ptx(payload));
  }
  entries.push_back({.label = std::move(label),
                     .id = std::string(id),
                     .stored = payload,
                     .size = payload.size()});
  return {};
}

void complete_labels(Bundle& bundle) {
  for (Entry& entry : bundle.entries) {
    const ImageKind kind = entry.label.kind;
    if (entry.compression != Compression::None ||
        (kind != ImageKind::Unstated && kind != ImageKind::Cubin))
      continue;
    // Damage is reported when the image is opened.
    const Result<Identity> seen = identify(entry.stored, Extent::Front);
    if (!seen || seen->kind == ImageKind::Unknown) continue;
    if (kind == ImageKind::Unstated) entry.label.kind = seen->kind;
    entry.label.relocatable |= seen->relocatable;
    // Clang 13 left the processor out of its labels.
    if (entry.label.target == AmdTarget{std::string(kAmdUnnamed)} &&
        same_vendor(entry.label.target, seen->target)) {
      entry.label.target = seen->target;
    }
  }
}

}  // namespace gpubin::internal
