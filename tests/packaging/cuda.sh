#!/usr/bin/env bash
# The CUDA example. The CUDA runtime cannot start over the double, so it gets as far as its own check.
# Usage: cuda.sh BUILD_DIR NVCC
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"
install_and_move moved
use_pkg_config

"$2" -std=c++17 -arch=sm_80 "$examples/cuda/saxpy.cu" "${flags[@]}" -o saxpy
expect 1 CUDA_DOUBLE_GPUS=75 ./saxpy
[[ $said == *"saxpy will not run on sm_75"*"code=sm_75"* ]]
