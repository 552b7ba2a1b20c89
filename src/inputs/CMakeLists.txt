# Finds the files in folders, packages, container images, processes and dependencies.
add_library(gpubin_inputs STATIC
  dependencies.cpp
  file_or_package.cpp
  inputs.cpp
  libarchive.cpp
  member_walk.cpp
  oci/layers.cpp
  oci/layout.cpp
  oci/manifest.cpp
  open_input.cpp
  package.cpp
  package_kind.cpp
  page_trimmer.cpp
  process_maps.cpp
  read_file.cpp
  spool.cpp
  stream.cpp)
target_link_libraries(gpubin_inputs PUBLIC gpubin_contents gpubin_libarchive
  PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB ${CMAKE_DL_LIBS})
# GPUBIN_SYSTEM_LIB is what the dynamic linker substitutes for $LIB.
target_compile_definitions(gpubin_inputs PRIVATE ZLIB_CONST
  GPUBIN_SYSTEM_LIB="$<IF:$<BOOL:${CMAKE_LIBRARY_ARCHITECTURE}>,lib/${CMAKE_LIBRARY_ARCHITECTURE},lib64>")
