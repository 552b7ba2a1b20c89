add_library(gpubin_plugin OBJECT common/plugin.cpp)
target_link_libraries(gpubin_plugin PUBLIC gpubin_base ${CMAKE_DL_LIBS})

# Builds gpubin-NAME.so, in the folder where the library looks for it.
function(gpubin_add_backend name)
  set(export_list "${PROJECT_SOURCE_DIR}/src/backends/common/plugin.map")
  add_library(gpubin-${name} MODULE ${ARGN})
  target_link_libraries(gpubin-${name} PRIVATE gpubin_plugin)
  target_link_options(gpubin-${name} PRIVATE "LINKER:--version-script=${export_list}")
  set_target_properties(gpubin-${name} PROPERTIES
    PREFIX ""
    LIBRARY_OUTPUT_DIRECTORY "${output_dir}/lib/gpubin")
  add_dependencies(gpubin gpubin-${name})
  install(TARGETS gpubin-${name} DESTINATION "${CMAKE_INSTALL_LIBDIR}/gpubin")
endfunction()

gpubin_add_backend(host host/device.cpp host/module.cpp host/queue.cpp)
target_link_libraries(gpubin-host PRIVATE PkgConfig::Ffi)

# These need no HSA, and their tests link them too.
add_library(gpubin_device_printf STATIC amdgpu/device_printf.cpp)
target_link_libraries(gpubin_device_printf PUBLIC gpubin_base)
add_library(gpubin_occupancy STATIC amdgpu/occupancy.cpp)
target_link_libraries(gpubin_occupancy PUBLIC gpubin_base)

if(GPUBIN_HSA_INCLUDE_DIR)
  gpubin_add_backend(amdgpu
    amdgpu/barrier_kernel.cpp amdgpu/cooperative.cpp amdgpu/copier.cpp amdgpu/device.cpp
    amdgpu/driver_faults.cpp amdgpu/faults.cpp amdgpu/heap.cpp amdgpu/hidden_arguments.cpp
    amdgpu/host_steps.cpp amdgpu/hostcall.cpp amdgpu/hostcall_phases.cpp amdgpu/hostcall_stacks.cpp
    amdgpu/module.cpp amdgpu/queue.cpp amdgpu/ring.cpp amdgpu/rocr.cpp amdgpu/stack_rings.cpp
    amdgpu/visible_devices.cpp)
  target_link_libraries(gpubin-amdgpu PRIVATE gpubin_device_printf gpubin_occupancy)
  target_include_directories(gpubin-amdgpu SYSTEM PRIVATE "${GPUBIN_HSA_INCLUDE_DIR}")
else()
  gpubin_leave_out("the amdgpu backend" "hsa/hsa.h was not found; install libhsa-runtime-dev or set ROCM_PATH")
endif()

if(CUDAToolkit_FOUND)
  gpubin_add_backend(cuda cuda/context.cpp cuda/device.cpp cuda/driver.cpp cuda/launch.cpp
    cuda/linker.cpp cuda/module.cpp cuda/queue.cpp)
  target_include_directories(gpubin-cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
else()
  gpubin_leave_out("the cuda backend" "no CUDA toolkit was found; put its nvcc on the PATH")
endif()
