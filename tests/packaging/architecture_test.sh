#!/usr/bin/env bash
# Each option of gpubin_add_architecture_test reaches the command line.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"
install_and_move prefix

cat >CMakeLists.txt <<C
cmake_minimum_required(VERSION 3.21)
project(user C)
find_package(gpubin REQUIRED)
enable_testing()
add_library(k UNKNOWN IMPORTED)
set_target_properties(k PROPERTIES IMPORTED_LOCATION "$build/tests/data/llvm/second.o")
gpubin_add_architecture_test(k ARCHITECTURES gfx906 NATIVE_ONLY CUDA_DRIVER 550.54 ROCM \${rocm}
  EXCLUDE "liba*" "lib b*" ALLOW_PARTIAL_IN "libc*")
C
cmake -B out -G Ninja --log-level=WARNING "-DCMAKE_PREFIX_PATH=$prefix" -Drocm=7.2
expect 0 ctest --test-dir out --verbose --no-tests=error
[[ $said == *'"--native-only" "--cuda-driver" "550.54" "--rocm" "7.2" "--exclude" "liba*" "--exclude" "lib b*" "--allow-partial-in" "libc*"'* ]]
expect 1 cmake -B out -Drocm= .
[[ $said == *"ROCM without a version"* ]]
