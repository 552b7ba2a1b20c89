# Matches the GPU code of another build to the bundles of a file.
add_library(gpubin_parts STATIC
  image_bundle.cpp
  matching.cpp
  plan.cpp
  side_files.cpp
  signature.cpp)
target_link_libraries(gpubin_parts PUBLIC gpubin_machines PRIVATE gpubin_writers)
