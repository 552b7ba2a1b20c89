# What a file holds, needs and weighs.
add_library(gpubin_contents STATIC
  image_details.cpp
  kernel_bytes.cpp
  kernel_name.cpp
  kernel_search.cpp
  known_libraries.cpp
  needed_images.cpp
  processor_names.cpp
  scan_hint.cpp
  sizes.cpp
  split_dwarf.cpp
  stored_bytes.cpp
  supported_gpus.cpp
  target_summary.cpp)
target_link_libraries(gpubin_contents PUBLIC gpubin gpubin_binary PRIVATE LLVMDebugInfoDWARF)
