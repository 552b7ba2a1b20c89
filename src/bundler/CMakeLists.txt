add_executable(gpubin_bundler
  bundle.cpp
  bundle_reader.cpp
  files.cpp
  main.cpp
  options.cpp
  unbundle.cpp)
target_compile_definitions(gpubin_bundler PRIVATE GPUBIN_VERSION_TEXT="${PROJECT_VERSION}")
target_link_libraries(gpubin_bundler PRIVATE gpubin_writers gpubin_output)
set_target_properties(gpubin_bundler PROPERTIES
  OUTPUT_NAME gpubin-bundler
  RUNTIME_OUTPUT_DIRECTORY "${output_dir}/bin")
install(TARGETS gpubin_bundler)

# A folder for clang -B, where the program has clang's name for it and nothing else is shadowed. The
# links are relative, so an install can be moved.
function(gpubin_link_as_clangs folder program)
  file(MAKE_DIRECTORY "${folder}")
  file(CREATE_LINK "${program}" "${folder}/clang-offload-bundler" SYMBOLIC)
endfunction()

gpubin_link_as_clangs("${PROJECT_BINARY_DIR}/libexec/gpubin" ../../bin/gpubin-bundler)

file(RELATIVE_PATH installed_program
  "${CMAKE_INSTALL_FULL_LIBEXECDIR}/gpubin" "${CMAKE_INSTALL_FULL_BINDIR}/gpubin-bundler")
gpubin_link_as_clangs("${CMAKE_CURRENT_BINARY_DIR}/to-install" "${installed_program}")
install(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/to-install/" DESTINATION "${CMAKE_INSTALL_LIBEXECDIR}/gpubin")
