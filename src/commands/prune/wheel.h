// Prunes the members of a Python wheel.
#pragma once

#include "commands/prune/file_pruner.h"
#include "output/output_file.h"

namespace gpubin::app {

// Is told which member is being read, and how many of the bytes of the wheel have been.
using PackageProgress = std::function<void(std::string_view member, uint64_t position)>;

// Whether it is a zip with a RECORD.
bool is_wheel(const SourceFile& source);

// Writes the pruned wheel, with its RECORD brought up to date, and checks it as it reads back.
void prune_wheel(FilePruner& pruner, const SourceFile& source, internal::OutputFile& output,
                 const PackageProgress& on_progress);

}  // namespace gpubin::app
