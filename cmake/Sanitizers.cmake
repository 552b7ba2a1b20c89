# Under clang's AddressSanitizer, the libraries also go into programs that were built without it, such
# as Python. So its runtime is a shared library, and `with_asan_runtime` starts a command that loads it.
# The fuzzer is one program, which keeps the static runtime.
set(with_asan_runtime)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_FLAGS MATCHES "-fsanitize=address"
    AND NOT CMAKE_CXX_FLAGS MATCHES "fuzzer")
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" "-print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so"
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  get_filename_component(folder "${runtime}" DIRECTORY)
  add_link_options(-shared-libasan "LINKER:-rpath,${folder}")
  # Those programs leak, and throw through a C++ library that ASan must find when it starts.
  set(with_asan_runtime env "LD_PRELOAD=${runtime}:libstdc++.so.6" ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0)
endif()
