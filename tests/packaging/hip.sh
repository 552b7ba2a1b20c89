#!/usr/bin/env bash
# The HIP example, on the real HIP runtime and ROCr, over simulated GPUs.
# Usage: hip.sh BUILD_DIR HIPCC
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"
install_and_move moved
use_pkg_config
export HIP_PLATFORM=amd

"$2" -std=c++17 --offload-arch=gfx906 "$examples/hip/saxpy.hip" "${flags[@]}" -o saxpy
expect 0 "$on_amd" gfx906 ./saxpy
[[ $said == *"10 22 34 46"* ]]

expect 1 "$on_amd" gfx1030 ./saxpy
[[ $said == *"saxpy will not run on gfx1030"*"--offload-arch=gfx1030"* ]]

# HIP alone aborts there.
sed 's/gpubin::devices_for_process/gpubin::devices/' "$examples/hip/saxpy.hip" >unchecked.hip
"$2" -std=c++17 --offload-arch=gfx906 unchecked.hip "${flags[@]}" -o unchecked
expect 134 "$on_amd" gfx1030 ./unchecked

# It also aborts beside a GPU that would do, until the other is hidden.
expect 134 "$on_amd" gfx906,gfx1030 ./unchecked
expect 1 "$on_amd" gfx906,gfx1030 ./saxpy
[[ $said == *"lacks code for gfx1030"*"ROCR_VISIBLE_DEVICES=0"* ]]
expect 1 "$on_amd" gfx1030,gfx906 "$build/bin/gpubin" check saxpy
[[ $said == *"saxpy will not run on this machine"*"ROCR_VISIBLE_DEVICES=1"* ]]
expect 0 "$on_amd" gfx1030,gfx906 env ROCR_VISIBLE_DEVICES=1 "$build/bin/gpubin" check saxpy
expect 0 "$on_amd" gfx1030,gfx906 env ROCR_VISIBLE_DEVICES=1 ./saxpy
[[ $said == *"10 22 34 46"* ]]
