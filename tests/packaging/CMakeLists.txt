# gpubin as its users get it: installed, packaged, and in one process with other runtimes.

function(gpubin_add_script_test name script)
  add_test(NAME Installed.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${script}" "${PROJECT_BINARY_DIR}" ${ARGN})
  set_tests_properties(Installed.${name} PROPERTIES TIMEOUT 600)
endfunction()

gpubin_add_script_test(WorksAfterAMove moved_install.sh)
gpubin_add_script_test(FromTheDebianPackage debian_package.sh)
gpubin_add_script_test(TakesABackendFromOutside own_backend.sh)
gpubin_add_script_test(KeepsItsAbi abi.sh)
gpubin_add_script_test(PassesEachOptionOfTheArchitectureTest architecture_test.sh)
gpubin_add_script_test(ThroughFetchContent fetch_content.sh)
set_tests_properties(Installed.ThroughFetchContent PROPERTIES LABELS rebuilds TIMEOUT 1200)

# Adds a test that runs other programs, if they are all there.
function(gpubin_add_peer_test name script)
  set(variables)
  foreach(program IN LISTS ARGN)
    string(TOUPPER "GPUBIN_${program}" variable)
    find_program(${variable} ${program})
    list(APPEND variables ${variable})
  endforeach()
  list(JOIN ARGN ", " programs)
  gpubin_need(found "the test ${script}" "it needs ${programs}" ${variables})
  if(found)
    gpubin_add_script_test(${name} ${script})
  endif()
endfunction()

gpubin_add_peer_test(ReadsEachKindOfPackage packages.sh
  7z bzip2 cpio dpkg-deb lz4 python3 rpmbuild xz zip zstd)
gpubin_add_peer_test(ReadsContainerImagesAsUmociDoes images.sh python3 skopeo umoci)
gpubin_add_peer_test(CompletesInBashAndZsh completion.sh zsh)

set(compilers gcc "${GPUBIN_CLANG}")
if(HAVE_HIPCC)
  list(APPEND compilers "${GPUBIN_HIPCC}")
endif()
if(HAVE_CUDA)
  list(APPEND compilers "${CUDAToolkit_BIN_DIR}/nvcc")
  gpubin_add_script_test(InACudaProgram cuda.sh "${CUDAToolkit_BIN_DIR}/nvcc")
endif()
gpubin_add_script_test(HeadersSuitEveryCompiler headers.sh ${compilers})

if(TARGET kfd_double)
  gpubin_add_script_test(InAnOpenMpProgram openmp.sh "${CLANG_DIR}")
  if(HAVE_HIPCC)
    gpubin_add_script_test(InAHipProgram hip.sh "${GPUBIN_HIPCC}")
  endif()
endif()

# Here they are only compiled, and so linted.
add_library(example_sources OBJECT ../../examples/backend/inline.c ../../examples/c/run.c
  ../../examples/gtest/axpy_test.cpp)
target_compile_definitions(example_sources PRIVATE KERNELS="")
target_link_libraries(example_sources PRIVATE gpubin GTest::gtest)

find_library(GPUBIN_COMGR amd_comgr)
gpubin_need(HAVE_COMGR "the test beside comgr" "it needs libamd-comgr-dev" GPUBIN_COMGR)
if(HAVE_COMGR)
  add_library(late_user MODULE late_user.cpp)
  target_compile_definitions(late_user PRIVATE SAMPLE="${SAMPLES_DIR}/llvm/host2.offload")
  target_link_libraries(late_user PRIVATE gpubin)
  add_executable(neighbours neighbours.c)
  target_link_libraries(neighbours PRIVATE ${CMAKE_DL_LIBS})
  set(others "${GPUBIN_COMGR}" "${CLANG_DIR}/../lib/libLLVM.so")
  add_test(NAME Neighbours.GpubinFirst COMMAND neighbours $<TARGET_FILE:late_user> ${others})
  add_test(NAME Neighbours.GpubinLast COMMAND neighbours ${others} $<TARGET_FILE:late_user>)
  set_tests_properties(Neighbours.GpubinFirst Neighbours.GpubinLast PROPERTIES
    PASS_REGULAR_EXPRESSION "^early 2, neighbours, late 2, ")
endif()
