// The containers that follow one another, in a section or in a file of their own.
#pragma once

#include "binary/header_reader.h"
#include "loader/formats/bundle.h"

namespace gpubin::internal {

bool is_container(Bytes bytes);

// The first, whatever follows it.
Result<Bundle> read_container(Bytes bytes, const Limits& limits);

// Where one cannot be read and its end is unknown, the last bundle stands for all the rest.
std::vector<Bundle> read_containers(Bytes bytes, const Limits& limits, HeaderReader headers);

}  // namespace gpubin::internal
