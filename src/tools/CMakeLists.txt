# What the programs share.
add_library(gpubin_tools STATIC changed_input.cpp output_file.cpp output_folder.cpp
  own_mappings.cpp)
target_link_libraries(gpubin_tools PUBLIC gpubin_support)
