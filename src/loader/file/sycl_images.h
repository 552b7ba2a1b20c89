// A linked SYCL program keeps its images end to end, with nothing between them to tell where one
// stops. The section .tgtimg has each one's address and size.
#pragma once

#include "binary/host_sections.h"
#include "loader/formats/bundle.h"

namespace gpubin::internal {

// A bundle for each image, which names the section that the image lies in.
Result<std::vector<Bundle>> read_sycl_images(const HostFile& host, const Limits& limits);

}  // namespace gpubin::internal
