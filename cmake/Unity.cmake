# Most of a source file's compile time goes into the headers of libraries. So the C++ sources that a
# target has in one folder are compiled together, which also lets clang-tidy read them together.
# Their file-local names must therefore differ.

# Groups the sources of every target in `directory` and below it.
function(gpubin_compile_by_folder directory)
  # clang-tidy looks for its settings from the unit's own file, which is in the build.
  get_directory_property(binary_dir DIRECTORY "${directory}" BINARY_DIR)
  if(EXISTS "${directory}/.clang-tidy")
    configure_file("${directory}/.clang-tidy" "${binary_dir}/.clang-tidy" COPYONLY)
  endif()

  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    list(LENGTH sources count)
    if(count LESS 2 OR target MATCHES "^nanobind")
      continue()
    endif()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    foreach(source IN LISTS sources)
      get_filename_component(folder "${source}" DIRECTORY)
      if(folder AND EXISTS "${directory}/${folder}/.clang-tidy")
        continue()
      endif()
      # A program of tests is one unit, wherever its files are.
      if(target MATCHES "_tests$")
        set(folder "")
      endif()
      # clang's analyzer looks into included sources only from a file that has this word in its name.
      string(MAKE_C_IDENTIFIER "UnifiedSource_${folder}" group)
      set_property(SOURCE "${directory}/${source}" TARGET_DIRECTORY ${target} PROPERTY UNITY_GROUP ${group})
    endforeach()
  endforeach()

  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    gpubin_compile_by_folder("${child}")
  endforeach()
endfunction()
