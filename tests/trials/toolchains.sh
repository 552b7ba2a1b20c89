#!/usr/bin/env bash
# gpubin as packagers build it: with the oldest tools that the README names, with the newest clang, by
# pip with the newest GCC, and by its conda recipe. Most builds are not optimised, to save time.
# shellcheck source=tests/trials/lib/trial.sh
source "$(dirname "$0")/lib/trial.sh"

kernels=$build/conformance/data/kernels.offload
axpy=(run "$kernels" axpy --block 4 u32=4 i32=3 "in:i32=1,2,3,4" "inout:i32=10,20,30,40")
tar -czf samples.tar.gz -C "$build/tests/data" llvm/libhip.so hipcc

# Installs into ./NAME, moves that, and compares it with the build that the tests have passed.
builds_and_works() { # NAME CMAKE_OPTION...
  cmake -S "$top" -B "build-$1" -G Ninja -DCMAKE_BUILD_TYPE=None -DGPUBIN_{REQUIRE_ALL,WERROR}=ON "${@:2}"
  cmake --build "build-$1"
  cmake --install "build-$1" --prefix installed
  mv installed "$1"
  cmp <("$1/bin/gpubin" list --kernels samples.tar.gz) <("$build/bin/gpubin" list --kernels samples.tar.gz)
  expect "13 26 39 52" "$1/bin/gpubin" "${axpy[@]}" --device host
  expect "13 26 39 52" "$build/tests/on-amd" --rocr 6.3 gfx942 "$1/bin/gpubin" "${axpy[@]}" --device amdgpu
  echo "$(${CXX} --version | sed -n 1p), $(cmake --version | sed -n 1p)" >&3
}

oldest() { # gcc|clang
  as_a_script install_peer oldest "${conda_build[@]}" "gxx_$conda_platform=11" clangxx=16 llvmdev=16 fmt=9 \
    nlohmann_json=3.9 cpp-expected=1.0 "cuda-cudart-dev_$conda_platform=12.0"
  # It cannot share an environment with that LLVM.
  as_a_script install_peer oldest-cmake cmake=3.22
  use_conda_toolchain "$build/peers/oldest"
  [[ $1 == gcc ]] || use_conda_clang "$build/peers/oldest"{,}
  PATH=$build/peers/oldest-cmake/bin:$PATH
  builds_and_works "oldest-$1"
}
trial "The oldest GCC, with LLVM 16 and fmt 9" oldest gcc
trial "The oldest clang, with LLVM 16 and fmt 9" oldest clang

newest_clang() {
  as_a_script install_peer release "${conda_release[@]}"
  as_a_script install_peer clang "${conda_clang[@]}"
  use_conda_clang "$build/peers/release" "$build/peers/clang"
  builds_and_works newest -DGPUBIN_SHARED_LLVM=ON -DGPUBIN_PYTHON=ON -DCMAKE_INSTALL_LIBDIR=lib64
  PYTHONPATH=$(echo newest/lib/python*/site-packages)
  export PYTHONPATH
  expect True python -c 'import gpubin; print(bool(gpubin.size("samples.tar.gz").targets))'
  expect "13 26 39 52" python -m gpubin "${axpy[@]}" --device host
}
trial "The newest clang, with a shared LLVM, lib64 and Python without pip" newest_clang
trial "The newest GCC, through pip from a git repository" "$tests/python/wheel.sh" "$build"

as_a_script install_peer packaging actionlint rattler-build >packaging.log
trial "The workflow for hosted CI, under actionlint" "$build/peers/packaging/bin/actionlint" "$top"/.github/workflows/*.yml
trial "The conda recipe, with its tests" env "PATH=$build/peers/packaging/bin:$PATH" \
  rattler-build build --recipe "$top/packaging/conda" --channel conda-forge --output-dir conda
