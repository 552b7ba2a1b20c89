# Both programs take bounded time and memory on any input, and survive one that changes.
add_library(shrinking_input MODULE shrinking_input.cpp)
target_link_libraries(shrinking_input PRIVATE ${CMAKE_DL_LIBS})

gpubin_add_tests(bounds_tests changed_input_test.cpp memory_test.cpp shared_bytes_test.cpp)
target_compile_definitions(bounds_tests PRIVATE
  BUNDLER_PATH="$<TARGET_FILE:gpubin_bundler>"
  SHRINKING_INPUT_PATH="$<TARGET_FILE:shrinking_input>")
add_dependencies(bounds_tests gpubin_bundler shrinking_input)
