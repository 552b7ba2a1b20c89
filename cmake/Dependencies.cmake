find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt 9 REQUIRED CONFIG)
find_package(tl-expected REQUIRED CONFIG)
find_package(nlohmann_json 3.9 REQUIRED CONFIG)
find_package(ZLIB REQUIRED)
pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(Lz4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(Lzma REQUIRED IMPORTED_TARGET liblzma)
pkg_check_modules(Ffi REQUIRED IMPORTED_TARGET libffi)

# libarchive is opened at run time, so only its headers are needed.
find_package(LibArchive REQUIRED)
add_library(gpubin_libarchive INTERFACE)
target_include_directories(gpubin_libarchive SYSTEM INTERFACE ${LibArchive_INCLUDE_DIRS})

# LLVM's package matches only an exact major and minor version, so we ask for none. Debian keeps each
# release in a folder of its own, of which we prefer the newest.
file(GLOB llvm_prefixes /usr/lib/llvm-*)
list(SORT llvm_prefixes COMPARE NATURAL ORDER DESCENDING)
find_package(LLVM REQUIRED CONFIG HINTS ${llvm_prefixes})
if(LLVM_VERSION_MAJOR LESS 16)
  message(FATAL_ERROR "gpubin needs LLVM 16 or newer, but ${LLVM_DIR} is ${LLVM_VERSION}")
endif()

# Only headers: each backend opens its vendor's runtime when it is first used.
find_path(GPUBIN_HSA_INCLUDE_DIR hsa/hsa_ext_amd.h
  HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)
find_package(CUDAToolkit QUIET)

if(GPUBIN_STATIC_DEPENDENCIES)
  include("${CMAKE_CURRENT_LIST_DIR}/StaticDependencies.cmake")
endif()
