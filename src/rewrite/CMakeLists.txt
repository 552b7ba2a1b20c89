# Edits host files and packages, and proves the edit.
add_library(gpubin_rewrite STATIC
  code_references.cpp
  container.cpp
  elf_editor.cpp
  header_room.cpp
  host_proof.cpp
  image_proof.cpp
  packing.cpp
  references.cpp
  rewrite.cpp
  splice.cpp
  wheel_record.cpp
  zip_writer.cpp)
target_link_libraries(gpubin_rewrite PUBLIC gpubin_machines gpubin_output gpubin_writers)
