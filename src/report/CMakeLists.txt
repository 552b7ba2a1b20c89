add_library(gpubin_report STATIC
  check_table.cpp
  check_text.cpp
  check_verdict.cpp
  diff_text.cpp
  matrix.cpp
  prune_text.cpp
  remarks.cpp
  size_text.cpp
  words.cpp)
target_link_libraries(gpubin_report PUBLIC gpubin_inspect)
