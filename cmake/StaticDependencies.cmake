# Points each dependency at its static library, so that an install needs only libc and libstdc++.

# Sets `result` to the first of these archives that exists, as libNAME.a.
function(gpubin_find_archive result)
  list(TRANSFORM ARGN REPLACE "(.+)" "lib\\1.a")
  list(GET ARGN 0 first)
  string(MAKE_C_IDENTIFIER "GPUBIN_STATIC_${first}" cached)
  find_library(${cached} NAMES ${ARGN} REQUIRED)
  set(${result} "${${cached}}" PARENT_SCOPE)
endfunction()

function(gpubin_link_statically target)
  gpubin_find_archive(archive ${ARGN})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL INTERFACE_LIBRARY)
    set_target_properties(${target} PROPERTIES INTERFACE_LINK_LIBRARIES "${archive}")
  else()
    set_target_properties(${target} PROPERTIES
      IMPORTED_CONFIGURATIONS RELEASE IMPORTED_LOCATION "${archive}" IMPORTED_LOCATION_RELEASE "${archive}")
  endif()
endfunction()

gpubin_link_statically(PkgConfig::Ffi ffi_pic ffi)
gpubin_link_statically(PkgConfig::Lz4 lz4)
gpubin_link_statically(PkgConfig::Lzma lzma)
gpubin_link_statically(PkgConfig::Zstd zstd)
gpubin_link_statically(ZLIB::ZLIB z)
if(TARGET zstd::libzstd_shared) # LLVM's name for it.
  gpubin_link_statically(zstd::libzstd_shared zstd)
endif()

# Debian's libbz2.a cannot go into a shared library, so the install gets a copy of the shared one.
find_package(BZip2 REQUIRED)
file(REAL_PATH "${BZIP2_LIBRARIES}" bzip2_file)
execute_process(COMMAND "${CMAKE_OBJDUMP}" -p "${bzip2_file}" OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "SONAME +([^\n]+)" soname_line "${headers}")
install(FILES "${bzip2_file}" DESTINATION "${CMAKE_INSTALL_LIBDIR}" RENAME "${CMAKE_MATCH_1}")

# Debian's libarchive needs Nettle for encrypted zip files.
foreach(name archive nettle)
  gpubin_find_archive(archive ${name})
  target_link_libraries(gpubin_libarchive INTERFACE "${archive}")
endforeach()
target_link_libraries(gpubin_libarchive INTERFACE
  BZip2::BZip2 PkgConfig::Lz4 PkgConfig::Lzma PkgConfig::Zstd ZLIB::ZLIB)
target_compile_definitions(gpubin_libarchive INTERFACE GPUBIN_STATIC_LIBARCHIVE)

# The process may have other copies of them all.
add_link_options(LINKER:--exclude-libs,ALL)
