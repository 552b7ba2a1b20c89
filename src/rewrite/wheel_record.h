// A wheel's RECORD, which is CSV with a row for each file: its path, its hash and its size.
#pragma once

#include <map>
#include <string>

namespace gpubin::app {

// Whether a member of that name is the RECORD.
bool is_record(std::string_view member);
// Whether it is a signature of the RECORD.
bool is_record_signature(std::string_view member);

// Returns the last two fields of the row for a file with these bytes: "sha256=...,123".
std::string hash_and_size(std::string_view bytes);

// `changes` has the new hash_and_size() for some paths. Every other row keeps its bytes.
std::string updated_record(std::string_view record,
                           const std::map<std::string, std::string>& changes);

}  // namespace gpubin::app
