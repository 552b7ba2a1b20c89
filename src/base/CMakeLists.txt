# What every part may use: errors as values, checked bytes, escaping and parallel loops.
add_library(gpubin_base STATIC own_mappings.cpp)
target_include_directories(gpubin_base PUBLIC "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(gpubin_base PUBLIC tl::expected Threads::Threads
  $<IF:$<BOOL:${GPUBIN_STATIC_DEPENDENCIES}>,fmt::fmt-header-only,fmt::fmt>)
