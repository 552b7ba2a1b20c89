#!/usr/bin/env bash
# A project gets gpubin through FetchContent, from a git repository that mirrors the working tree.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"
"$here/mirror.sh" "$work/mirror.git"

cat >CMakeLists.txt <<CMAKE
cmake_minimum_required(VERSION 3.20)
project(user C CXX)
include(FetchContent)
FetchContent_Declare(gpubin GIT_REPOSITORY "file://$work/mirror.git" GIT_TAG origin/main)
FetchContent_MakeAvailable(gpubin)
add_executable(client "$here/../loader/api/c_client.c")
target_link_libraries(client PRIVATE gpubin::gpubin)
CMAKE
CC=clang-22 CXX=clang++-22 cmake -B out -G Ninja --log-level=WARNING
cmake --build out --target client
expect 0 out/client "$build/tests/data/llvm/host2.offload"
