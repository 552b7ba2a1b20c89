// Clang's object-form bundle: a host object with a section for each entry. A section's name is the
// magic of a binary bundle followed by the entry's ID.
#pragma once

#include "binary/host_sections.h"
#include "loader/formats/clang_bundle.h"

namespace gpubin::internal {

// The contents of the host's section. They stand for the object itself.
inline constexpr std::string_view kHostPlaceholder("\0", 1);

struct BundleSection {
  std::string_view id;
  Bytes data;
};

// Whether the bytes begin like an ELF or COFF file.
bool is_object(Bytes bytes);

// The sections that are entries, placeholders included.
std::vector<BundleSection> bundle_sections(std::span<const HostSection> sections);

// The images in `entries`, which are sections of `file`.
Result<Bundle> read_object_bundle(std::span<const BundleSection> entries, Bytes file,
                                  const Limits& limits);

}  // namespace gpubin::internal
