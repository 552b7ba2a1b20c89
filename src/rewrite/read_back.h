#pragma once

#include "base/errors.h"
#include "binary/mapping.h"
#include "output/output_file.h"

namespace gpubin::app {

// Maps what has been written, before it has its name.
inline internal::Blob read_back(internal::OutputFile& output) {
  or_throw(output.finish());
  return or_throw(internal::map_file(output.path_for_reading()));
}

}  // namespace gpubin::app
