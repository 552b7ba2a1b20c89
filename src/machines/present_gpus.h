// This machine's GPUs by vendor, and how to hide some of them from a program.
#pragma once

#include <gpubin/gpubin.hpp>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpubin::app {

inline constexpr std::string_view kAmdBackend = "amdgpu";
inline constexpr std::string_view kNvidiaBackend = "cuda";

bool has_images_for(const File& file, std::string_view backend);

// The environment variables that hide the `unfit` among a backend's GPUs. There are none unless
// some of its GPUs are unfit and some are not. Nor are there any if the others cannot be named: a
// GPU that has no UUID has only its number, which a variable that is set may have changed.
std::map<std::string, std::string> settings_that_hide(std::string_view backend,
                                                      std::span<const Device> unfit);

// Says which of a backend's GPUs fit, and how to hide the rest. It is empty if all or none fit.
std::string advice_on_hiding(std::string_view backend, std::span<const Device> unfit);

}  // namespace gpubin::app
