#include "loader/targets/target.h"

#include "base/text.h"
#include "loader/targets/vendor.h"

namespace gpubin::internal {
namespace {

// Bundle IDs have had two to four triple fields and one or two dashes before the processor, which
// may itself hold dashes. So we count nothing, and look for the first field that begins like one.
Result<Target> parse_fields(std::string_view text) {
  for (const Vendor* vendor : vendors()) {
    if (std::optional<Target> target = vendor->parse_short_name(text)) return *std::move(target);
  }
  for (std::string_view rest = text;;) {
    for (const Vendor* vendor : vendors()) {
      if (vendor->begins_target(rest)) return vendor->parse_target(rest);
    }
    const size_t dash = rest.find('-');
    if (dash == std::string_view::npos) break;
    rest.remove_prefix(dash + 1);
  }
  return invalid_target("expected the likes of gfx90a:xnack-, sm_86, 8.6, H100 or host");
}

}  // namespace

bool is_gpu(const Target& target) { return target.vendor->traits.is_gpu; }

bool begins_gpu_name(std::string_view field) {
  const std::string text = lower_case(field);
  return std::ranges::any_of(vendors(), [&](const Vendor* vendor) {
    return vendor->traits.is_gpu && vendor->begins_target(text);
  });
}

Result<Target> parse_target(std::string_view text) {
  Result<Target> target = parse_fields(lower_case(trimmed(text)));
  if (!target) return within(fmt::format("{:?} is not a target", text), target.error());
  return target;
}

Target target_of_label(std::string_view label) {
  // A large library has thousands of labels, and they rarely need a copy in lower case.
  const bool has_capitals = std::ranges::any_of(label, [](char c) { return c >= 'A' && c <= 'Z'; });
  if (Result<Target> target = has_capitals ? parse_fields(lower_case(label)) : parse_fields(label))
    return *std::move(target);
  const std::string_view triple = label.substr(0, label.find_last_not_of('-') + 1);
  for (const Vendor* vendor : vendors()) {
    if (std::optional<Target> target = vendor->target_of_triple(triple)) return *std::move(target);
  }
  return unknown_target(triple);
}

bool names_device(const Target& wanted, const Target& device) {
  return same_vendor(wanted, device) && wanted.vendor->names_device(wanted, device);
}

std::string to_string(const Target& target) { return target.vendor->print(target); }

}  // namespace gpubin::internal
