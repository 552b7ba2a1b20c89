# Many threads on each backend. The preset `tsan` builds and runs only this.
add_executable(stress_test stress_test.cpp)
target_include_directories(stress_test PRIVATE .. "${CMAKE_CURRENT_BINARY_DIR}/..")
target_link_libraries(stress_test PRIVATE gpubin GTest::gtest_main ${CMAKE_DL_LIBS})
add_dependencies(stress_test conformance_data llvm_samples)
if(TARGET cuda_double)
  add_dependencies(stress_test cuda_double)
endif()
if(TARGET kfd_double)
  add_dependencies(stress_test kfd_double)
  set(machine "${ON_AMD}" gfx906,gfx906)
endif()

add_test(NAME Threads.OnEachBackend COMMAND ${machine} $<TARGET_FILE:stress_test>)
set_tests_properties(Threads.OnEachBackend PROPERTIES TIMEOUT 1200
  ENVIRONMENT "TSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/uninstrumented.supp'")
