# What `gpubin run` passes to a kernel, judged by clang's layouts and by NumPy.
gpubin_add_generated(run_kernels "${SAMPLES_DIR}/run" make_kernels.sh "${CLANG_DIR}" DEPENDS kernels.c)

gpubin_add_tests(run_tests arguments_test.cpp number_text_test.cpp)
add_dependencies(run_tests run_kernels)
if(TARGET kfd_double)
  target_sources(run_tests PRIVATE gpu_test.cpp)
endif()
if(TARGET kfd_double AND HAVE_AMD_DEVICE_LIBS)
  target_sources(run_tests PRIVATE services_test.cpp)
endif()
if(TARGET kfd_double AND HAVE_AMD_DEVICE_LIBS AND HAVE_OPENMP_19 AND 6.3 IN_LIST NEWER_ROCR_VERSIONS)
  target_sources(run_tests PRIVATE generations_test.cpp)
endif()

# Debian's NumPy is for Debian's Python, which need not be the first on the path.
find_program(GPUBIN_NUMPY_PYTHON python3 HINTS /usr/bin)
execute_process(COMMAND "${GPUBIN_NUMPY_PYTHON}" -c "import numpy; print(numpy.__version__)"
  OUTPUT_VARIABLE numpy_version ERROR_QUIET)
gpubin_need(found "the tests against NumPy" "they need python3-numpy" numpy_version)
if(found)
  add_test(NAME Run.AgreesWithNumPy COMMAND "${GPUBIN_NUMPY_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/numpy_test.py"
    $<TARGET_FILE:gpubin_cli> "${SAMPLES_DIR}/run/host.offload")
endif()
