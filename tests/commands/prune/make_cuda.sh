#!/usr/bin/env bash
# Builds, in the current folder, CUDA files that have code for several GPUs.
# Usage: make_cuda.sh CUDA_BIN_DIR
set -euo pipefail
PATH=$1:$PATH
samples=$(dirname "$(readlink -f "$0")")/../../samples

nvcc=(nvcc -Xcompiler -fPIC -gencode "arch=compute_80,code=[sm_80,compute_80]"
  -gencode "arch=compute_90,code=sm_90")
"${nvcc[@]}" -c "$samples/first.cu" -o first.o
"${nvcc[@]}" -dc "$samples/second.cu" -o relocatable.o
nvcc -Xcompiler -fPIC -arch=sm_90 -c "$samples/second.cu" -o only-90.o
"${nvcc[@]}" -dlink relocatable.o -o linked.o
cc -shared first.o relocatable.o linked.o -o libboth.so
cc -shared first.o only-90.o -o libpartial.so
"${nvcc[@]}" -fatbin "$samples/first.cu" -o general.fatbin
for gpu in 89 100; do
  nvcc -gencode "arch=compute_$gpu,code=sm_$gpu" -fatbin "$samples/second.cu" -o "sm_$gpu.fatbin"
done
