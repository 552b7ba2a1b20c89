#!/usr/bin/env bash
# Builds, in the current folder, a HIP program with two source files and two GPUs.
# Usage: make_hipcc.sh HIPCC
set -euo pipefail
tests=$(dirname "$(readlink -f "$0")")/../..

HIP_PLATFORM=amd "$1" -w --offload-arch=gfx1030 --offload-arch=gfx906 "$tests/samples/library.hip" \
  "$tests/simulator/hip_program.hip" -o program
