#!/usr/bin/env bash
# The plugins of an earlier release, built from git's history, must work under today's library.
# Usage: released_plugins.sh BUILD_DIR COMMIT CXX [INCLUDE_DIR...]
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"
git -C "$here/../.." archive "$2" include src/backends src/support | tar -x
compiler=$3
includes=("${@:4}")

build_plugin() { # NAME LIBRARY...
  # As one source file, which compiles in a fraction of the time.
  printf '#include "%s"\n' src/backends/common/*.cpp "src/backends/$1"/*.cpp >"$1.cpp"
  "$compiler" -std=c++20 -shared -fPIC -Iinclude -Isrc "${includes[@]/#/-I}" "$1.cpp" \
    -Wl,--version-script=src/backends/common/plugin.map -lfmt "${@:2}" -o "gpubin-$1.so"
}

# The tests that are left out are slow, or are of faults that the release had.
conform() { # BACKEND [VARIABLE=VALUE]... [WRAPPER...]
  expect 0 "GPUBIN_BACKEND_PATH=$work" LD_DEBUG=files "LD_DEBUG_OUTPUT=$work/loaded" "${@:2}" "$build/conformance/conformance" \
    "--gtest_filter=Loading.*/$1*:Launching*/$1*-*ReadOnly*:*Tall*:*Constructors*:*TimesOut*:*AnySize*"
  [[ $said == *"OK ] Launching.AxpyIsRightInEveryElement/$1"* ]]
  grep -q "calling init: $work/gpubin-$1.so" "$work"/loaded.*
}

refuses() { # WHAT FILE KERNEL ARGUMENT...
  expect 2 "GPUBIN_BACKEND_PATH=$work" "$on_amd" gfx906 "$build/bin/gpubin" run "${@:2}"
  [[ $said == *"the amdgpu plugin cannot $1 on gfx906"* ]]
}

build_plugin host -lffi
conform host
expect 2 "GPUBIN_BACKEND_PATH=$work" "$build/bin/gpubin" run --device host \
  "$build/tests/data/llvm/array-region.offload" scale i32=6 inout:i32=7 u64=0
[[ $said == *"which this host plugin cannot pass"* ]]

if [[ -e $on_amd ]]; then
  build_plugin amdgpu
  conform amdgpu "$on_amd" gfx906
  data=$build/conformance/data
  [[ ! -e $data/services.amdgpu ]] || refuses "serve printf or assert" "$data/services.amdgpu" speak f64=1
  [[ ! -e $data/buffered.amdgpu ]] || refuses "serve printf or assert" "$data/buffered.amdgpu" speak f64=1
  [[ ! -e $data/services.amdgpu ]] || refuses "launch cooperatively" "$data/services.amdgpu" reverse_across_grid u64=0
  [[ ! -e $data/regions.amdgpu ]] || refuses "run OpenMP regions" "$data/regions.amdgpu" square_in_spmd_mode u64=0 u64=0
fi
if [[ -e $build/tests/lib/drivers/libcuda.so.1 ]]; then
  build_plugin cuda
  conform cuda CUDA_DOUBLE_GPUS=90
fi
