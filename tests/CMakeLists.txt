find_package(GTest REQUIRED CONFIG)
find_package(rapidcheck REQUIRED CONFIG)
include(GoogleTest)
include(Tools.cmake)

# Tests spend longer compiling than running.
add_compile_options(-O0)

set(SAMPLES_DIR "${CMAKE_CURRENT_BINARY_DIR}/data")
set(DOUBLES_DIR "${CMAKE_CURRENT_BINARY_DIR}/lib")
set(ON_AMD "${PROJECT_BINARY_DIR}/tests/on-amd")

# Runs a script in `folder` as part of the build, again whenever it or one of DEPENDS changes.
function(gpubin_add_generated target folder script)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" DEPENDS)
  file(MAKE_DIRECTORY "${folder}")
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${target}.stamp")
  add_custom_command(OUTPUT "${stamp}"
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${arg_UNPARSED_ARGUMENTS}
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    WORKING_DIRECTORY "${folder}"
    DEPENDS ${script} ${arg_DEPENDS}
    COMMENT "Running ${script}"
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS "${stamp}")
endfunction()

add_subdirectory(samples)
add_subdirectory(doubles)
add_subdirectory(doubles/amd)
add_subdirectory(conformance)

configure_file(support/paths.h.in support/paths.h)
add_library(test_support STATIC support/containers.cpp support/files.cpp support/process.cpp)
target_include_directories(test_support PUBLIC . "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(test_support
  PUBLIC gpubin GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json rapidcheck
  PRIVATE ZLIB::ZLIB)

# A backend starts once in a process, so ctest runs each test in a process of its own.
function(gpubin_add_tests target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE test_support)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endfunction()

gpubin_add_tests(unit_tests unit/demangling_test.cpp unit/device_printf_test.cpp unit/origin_test.cpp
  unit/processors_test.cpp unit/target_test.cpp unit/unpacker_test.cpp unit/verdict_test.cpp)
target_link_libraries(unit_tests PRIVATE gpubin_device_printf gpubin_readers ZLIB::ZLIB)

# It has a table of vendors of its own, so it cannot share a program with the other tests.
gpubin_add_tests(vendor_tests unit/new_vendor_test.cpp)
target_link_libraries(vendor_tests PRIVATE gpubin_readers)

gpubin_add_tests(api_tests
  api/c_api_test.cpp
  api/damage_test.cpp
  api/embedded_test.cpp
  api/host_files_test.cpp
  api/host_test.cpp
  api/llvm_formats_test.cpp
  api/offload_programs_test.cpp
  api/plugin_test.cpp
  api/process_test.cpp
  api/ptx_test.cpp
  api/selection_test.cpp
  api/text_bundle_test.cpp)
gpubin_add_tests(cli_tests
  cli/check_installs_test.cpp
  cli/check_libraries_test.cpp
  cli/check_machines_test.cpp
  cli/check_runtimes_test.cpp
  cli/check_sets_test.cpp
  cli/check_test.cpp
  cli/extract_test.cpp
  cli/inputs_test.cpp
  cli/list_test.cpp
  cli/run_test.cpp
  cli/usage_test.cpp)

add_subdirectory(run)
add_subdirectory(release)

if(HAVE_CUDA)
  gpubin_add_tests(nvidia_tests nvidia/backend_test.cpp nvidia/check_test.cpp nvidia/fixes_test.cpp
    nvidia/formats_test.cpp nvidia/selection_test.cpp nvidia/services_test.cpp)
  target_link_libraries(nvidia_tests PRIVATE cuda_double)
  if(HAVE_CUDA_PEERS)
    target_sources(nvidia_tests PRIVATE nvidia/peers_test.cpp)
  endif()
endif()

if(TARGET kfd_double)
  add_subdirectory(amd)
  add_subdirectory(simulator)
endif()

add_subdirectory(hooks)
add_subdirectory(python)
add_subdirectory(sanitized)

add_executable(c_client api/c_client.c)
target_link_libraries(c_client PRIVATE gpubin)
set_target_properties(c_client PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
add_test(NAME CClient.RunsAKernelFromAnExitHandler COMMAND c_client "${SAMPLES_DIR}/llvm/host2.offload")

add_subdirectory(faults)
add_subdirectory(integration)
add_subdirectory(bundler)
add_subdirectory(bounds)
