// The wrappers through which a CUDA program registers its fatbins. One of version 2 is the work of
// a device link: it points to the linked fatbin, and lists the relocatable ones that went into it.
#pragma once

#include <array>
#include <bit>
#include <span>

#include "base/wrapper_magics.h"
#include "binary/host_sections.h"
#include "loader/formats/bundle.h"

namespace gpubin::internal {

// The magic, then the version.
inline constexpr auto kLinkedWrapperBytes =
    std::bit_cast<std::array<char, 8>>(std::array{kCudaWrapperMagic, 2U});
inline constexpr std::string_view kLinkedWrapperStart(kLinkedWrapperBytes.data(),
                                                      kLinkedWrapperBytes.size());

// Marks each of `bundles` that a wrapper of version 2 points to.
void mark_relinkable(const HostFile& host, std::span<Bundle> bundles);

}  // namespace gpubin::internal
