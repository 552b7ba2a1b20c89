if(NOT TARGET gpubin_python)
  return()
endif()
gpubin_add_generated(python_kernels "${SAMPLES_DIR}/python" make_kernels.sh "${CLANG_DIR}"
  DEPENDS solver.c typed.hip ../conformance/kernels.c)

# A backend starts once in a process, so each kind of machine gets a run of its own.
function(gpubin_add_pytest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "UNDER;FILES")
  add_test(NAME Python.${name} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMAND ${with_asan_runtime} ${arg_UNDER} "${PROJECT_BINARY_DIR}/python/python" -B -m pytest --quiet --tb=short -p no:cacheprovider ${arg_FILES})
  set_tests_properties(Python.${name} PROPERTIES TIMEOUT 300 ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;LD_LIBRARY_PATH=${DOUBLES_DIR}/drivers;HSA_XNACK=0")
endfunction()

gpubin_add_pytest(WithNoDevice FILES test_files.py test_reports.py)
gpubin_add_pytest(OnTheHost FILES test_launch.py test_buffers.py test_host.py test_manual.py test_plugin.py)
if(TARGET kfd_double AND HAVE_HIPCC)
  gpubin_add_pytest(OnAmd UNDER "${ON_AMD}" gfx906,gfx906
    FILES test_launch.py test_buffers.py test_amd.py test_types.py test_manual.py test_plugin.py)
endif()
if(HAVE_CUDA)
  gpubin_add_pytest(OnTheCudaDouble UNDER env CUDA_DOUBLE_GPUS=90,90 FILES test_cuda.py test_order.py test_containment.py)
endif()
if(TARGET kfd_double AND GPUBIN_HIP_6_3)
  set(hip env "LD_LIBRARY_PATH=${GPUBIN_PEERS}/hip-6.3/lib" "HIP_LIBRARY=${GPUBIN_HIP_6_3}" "${ON_AMD}")
  gpubin_add_pytest(BesideHip UNDER ${hip} gfx942 FILES test_order.py test_containment.py)
  if(HAVE_TRITON)
    foreach(gpu gfx942 gfx1100)
      gpubin_add_pytest(TritonOn${gpu} UNDER "${ON_AMD}" --rocr 6.3 ${gpu} FILES test_triton.py)
    endforeach()
  endif()
endif()
