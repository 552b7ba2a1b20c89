# The programs that bench/run uses beside gpubin's own. They are built with the tests, whose doubles and
# samples they need.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")

add_executable(bench_floor floor.cpp)
target_include_directories(bench_floor PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(bench_floor PRIVATE PkgConfig::Zstd PkgConfig::Lz4 Threads::Threads)

add_executable(bench_alternate alternate.cpp)

add_executable(bench_launch launch.cpp)
target_link_libraries(bench_launch PRIVATE gpubin ${CMAKE_DL_LIBS})

if(TARGET kfd_double)
  add_executable(bench_amd amd.cpp)
  target_link_libraries(bench_amd PRIVATE gpubin "${GPUBIN_ROCR}" ${CMAKE_DL_LIBS})
  target_include_directories(bench_amd SYSTEM PRIVATE "${GPUBIN_HSA_INCLUDE_DIR}")
  set_target_properties(bench_amd PROPERTIES ENABLE_EXPORTS ON CXX_VISIBILITY_PRESET default)
  add_test(NAME Bench.ALaunchAllocatesNothing COMMAND "${PROJECT_BINARY_DIR}/tests/on-amd" gfx906
    $<TARGET_FILE:bench_amd> allocations "${PROJECT_BINARY_DIR}/conformance/data/kernels.offload")
  set_tests_properties(Bench.ALaunchAllocatesNothing PROPERTIES PASS_REGULAR_EXPRESSION "^0\n$")
endif()

if(TARGET cuda_double)
  add_executable(bench_cuda cuda.cpp)
  target_link_libraries(bench_cuda PRIVATE gpubin ${CMAKE_DL_LIBS})
  target_include_directories(bench_cuda PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_include_directories(bench_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
