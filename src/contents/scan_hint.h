// Tells when a file may hold GPU code that only FileOptions::scan would find.
#pragma once

#include <cstdint>
#include <gpubin/gpubin.hpp>

namespace gpubin::app {

// If the file has much unscanned data and little GPU code, returns the size of that data. Otherwise
// returns 0.
uint64_t bytes_worth_scanning(const File& file);

}  // namespace gpubin::app
