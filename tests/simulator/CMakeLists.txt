# Tests of the simulated GPUs themselves, through the vendors' runtimes.
find_library(GPUBIN_HIP amdhip64)
gpubin_need(found "the tests of the simulated GPUs" "they need hipcc, libamdhip64-dev and clang 19"
  HAVE_HIPCC GPUBIN_HIP HAVE_OPENMP_19)
if(NOT found)
  return()
endif()

gpubin_add_generated(simulator_programs "${SAMPLES_DIR}/simulator" make_programs.sh
  "${GPUBIN_CLANG}" "${GPUBIN_CLANG_19}" "${GPUBIN_OPENMP_19}" "${GPUBIN_HIPCC}"
  DEPENDS cases.c cases.h hip_program.hip openmp_program.c)

gpubin_add_tests(simulator_tests runtimes_test.cpp)
target_compile_definitions(simulator_tests PRIVATE __HIP_PLATFORM_AMD__)
target_link_libraries(simulator_tests PRIVATE kfd_double "${GPUBIN_HIP}")

find_library(GPUBIN_HIP_6_3 libamdhip64.so.6 PATHS "${GPUBIN_PEERS}/hip-6.3/lib" NO_DEFAULT_PATH)
gpubin_need(found "the tests of each simulated GPU under HIP 6.3"
  "scripts/test installs it where there is micromamba" GPUBIN_HIP_6_3 HAVE_AMD_DEVICE_LIBS)
if(NOT found)
  return()
endif()

gpubin_add_tests(generation_tests instructions_test.cpp machine_test.cpp services_test.cpp)
target_compile_definitions(generation_tests PRIVATE __HIP_PLATFORM_AMD__)
# HIP's folder has its own ROCr and a newer C++ library, which must take the place of the system's.
target_link_libraries(generation_tests PRIVATE kfd_double
  "-Wl,${GPUBIN_HIP_6_3},-rpath,${GPUBIN_PEERS}/hip-6.3/lib,--allow-shlib-undefined")
