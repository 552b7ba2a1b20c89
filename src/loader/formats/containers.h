// The table of containers. A new one is a file with its reader, and a row in containers.cpp.
#pragma once

#include "binary/header_reader.h"
#include "loader/formats/bundle.h"

namespace gpubin::internal {

const char* name_of(gpubin_format format);

// The bundles of a file that is a container of any kind, or nothing if it is not.
Result<std::optional<std::vector<Bundle>>> read_container_file(Bytes bytes, const Limits& limits,
                                                               HeaderReader headers);

// The rest are for the containers that can follow one another, in a section or in a file.
bool is_container(Bytes bytes);

// The first, whatever follows it.
Result<Bundle> read_container(Bytes bytes, const Limits& limits);

// Where one cannot be read and its end is unknown, the last bundle stands for all the rest.
std::vector<Bundle> read_containers(Bytes bytes, const Limits& limits, HeaderReader headers);

}  // namespace gpubin::internal
