find_package(CLI11 REQUIRED CONFIG)

add_executable(gpubin_cli completion.cpp main.cpp man_page.cpp parser.cpp)
target_link_libraries(gpubin_cli PRIVATE gpubin_commands CLI11::CLI11)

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

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_command(OUTPUT gpubin.1 COMMAND gpubin_cli --man-page > gpubin.1 DEPENDS gpubin_cli)
  add_custom_target(gpubin_man_page ALL DEPENDS gpubin.1)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/gpubin.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
endif()

install(FILES completion/bash.sh RENAME gpubin
  DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
# Debian's zsh looks in site-functions only under /usr/local, so its package uses the other folder.
install(FILES completion/_gpubin DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions")
if(EXISTS /etc/debian_version)
  install(FILES completion/_gpubin DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions")
endif()
