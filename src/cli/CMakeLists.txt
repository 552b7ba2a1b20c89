find_package(CLI11 REQUIRED CONFIG)

add_executable(gpubin_cli
  check/check.cpp
  check/json_report.cpp
  completion/completion.cpp
  devices.cpp
  diff/diff.cpp
  diff/json_report.cpp
  exec.cpp
  extract.cpp
  list/gpu_list.cpp
  list/image_report.cpp
  list/json_writer.cpp
  list/list.cpp
  main.cpp
  output.cpp
  progress_line.cpp
  prune.cpp
  run/results.cpp
  run/run.cpp
  size.cpp
  support_level.cpp)
target_link_libraries(gpubin_cli PRIVATE
  gpubin gpubin_report gpubin_tools CLI11::CLI11 nlohmann_json::nlohmann_json)

file(RELATIVE_PATH library_from_program "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
# The run path is the same before and after an install. To be able to change it, CMake would pad it
# with an empty entry. The program would then load libraries from the current folder, which may be
# the very folder that it is asked to inspect.
set(library_path "$ORIGIN/${library_from_program}" "$ORIGIN/../lib")
list(REMOVE_DUPLICATES library_path)
set_target_properties(gpubin_cli PROPERTIES
  OUTPUT_NAME gpubin
  EXPORT_NAME cli
  RUNTIME_OUTPUT_DIRECTORY "${output_dir}/bin"
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "${library_path}")
add_executable(gpubin::cli ALIAS gpubin_cli)
install(TARGETS gpubin_cli EXPORT gpubin)

install(FILES completion/bash.sh RENAME gpubin
  DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
# Debian's zsh looks in site-functions only under /usr/local, so its package uses the other folder.
install(FILES completion/_gpubin DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")
if(EXISTS /etc/debian_version)
  install(FILES completion/_gpubin DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions")
endif()
