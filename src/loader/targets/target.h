// A target is what an image needs, or what a device is. There is one parser and one printed form.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace gpubin::internal {

class Vendor;

// The vendor of every label that no other vendor recognises. Its images are listed, never chosen.
extern const Vendor kUnknownVendor;

// Only the vendor gives a meaning to `name` and `details`. Other code compares and prints targets.
struct Target {
  const Vendor* vendor = &kUnknownVendor;
  std::string name{};
  uint64_t details = 0;
  auto operator<=>(const Target&) const = default;
};

inline Target unknown_target(std::string_view label) { return {.name = std::string(label)}; }

inline bool is_unknown(const Target& target) { return target.vendor == &kUnknownVendor; }

inline bool same_vendor(const Target& a, const Target& b) { return a.vendor == b.vendor; }

bool is_gpu(const Target& target);

// Whether a field of a bundle ID is where the name of a GPU begins.
bool begins_gpu_name(std::string_view field);

// Takes any usual spelling, in either case: gfx90a:xnack-, gfx90a-xnack-, sm_86, sm86, 8.6, 86,
// x86_64, host, or a triple or bundle ID that holds one.
Result<Target> parse_target(std::string_view text);

// The target of a bundle ID, or of a triple and processor joined by a dash. It cannot fail, since
// an entry that we do not understand must not hide its neighbours.
Target target_of_label(std::string_view label);

// Whether `device` is the GPU that `wanted` names, in every feature that `wanted` states.
bool names_device(const Target& wanted, const Target& device);

// Escaped, so safe to print.
std::string to_string(const Target& target);

}  // namespace gpubin::internal
