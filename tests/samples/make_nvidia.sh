#!/usr/bin/env bash
# Builds, in the current folder, the samples that come from the CUDA toolkit, 12.9 or newer.
# Usage: make_nvidia.sh CUDA_BIN_DIR
set -euo pipefail
PATH=$1:$PATH
sources=$(dirname "$(readlink -f "$0")")

# Bare images.
nvcc -ptx -arch=compute_75 "$sources/first.cu" -o first-75.ptx
nvcc -ptx -arch=compute_75 "$sources/second.cu" -o second-75.ptx
for sm in 80 90a; do sed "s/^\.target .*/.target sm_$sm/" first-75.ptx >"first-$sm.ptx"; done
for sm in 75 80 86 90 90a 100 100a 100f 120; do ptxas "-arch=sm_$sm" first-75.ptx -o "first-$sm.cubin"; done
ptxas -arch=sm_80 second-75.ptx -o second-80.cubin
nvcc -cubin -arch=sm_86 -x cu /dev/null -o empty-86.cubin
ptxas -arch=sm_90 -c first-75.ptx -o relocatable.cubin

fatbin() { # OUTPUT [FLAG | SOURCE-SM.cubin | SOURCE-SM.ptx]...
  local arguments=(-64 "--create=$1.fatbin") item sm
  for item in "${@:2}"; do
    sm=${item#*-} sm=${sm%.*}
    case $item in
      *.cubin) arguments+=("--image3=kind=elf,sm=$sm,file=$item") ;;
      *.ptx) arguments+=("--image3=kind=ptx,sm=$sm,file=$item") ;;
      *) arguments+=("$item") ;;
    esac
  done
  fatbinary "${arguments[@]}"
}
images=(first-80.cubin first-86.cubin first-120.cubin first-75.ptx)
fatbin plain --compress=false "${images[@]}"
fatbin lz4 --compress-all --compress-mode=speed "${images[@]}"
fatbin zstd --compress-all --compress-mode=size "${images[@]}"
fatbin suffixes first-100.cubin first-100f.cubin first-100a.cubin first-90a.ptx
fatbin only-ptx first-75.ptx first-80.ptx
fatbin first-75-80 first-75.cubin first-80.cubin
fatbin second-80 second-80.cubin
fatbin second-80-empty-86 second-80.cubin empty-86.cubin
fatbin only-86 --compress=false first-86.cubin

# Host files.
echo 'int main() {}' >main.cpp
nvcc -arch=sm_90 -c "$sources/first.cu" -o first.o
nvcc -cudart=shared first.o main.cpp -o linked-program
nvcc -arch=sm_90 -cudart=none -shared -Xcompiler -fPIC -Xlinker -Bsymbolic --no-device-link "$sources/first.cu" \
  "$sources/registry.c" -o registering.so
nvcc -arch=sm_90 -dc "$sources/first.cu" -o rdc.o
nvcc -arch=sm_90 -cudart=shared rdc.o main.cpp -o rdc-program
nvcc -fatbin -dc -gencode arch=compute_90,code=lto_90 "$sources/second.cu" -o lto.fatbin
nvcc -arch=sm_90 -dlink rdc.o -o device-link.o
nvcc -optix-ir -arch=sm_80 "$sources/second.cu" -o second.optixir

# As PGI's linker leaves a program: the linked fatbin is in ordinary data.
cat >leftovers.s <<'END'
.section __nv_relfatbin, "aw"
.incbin "relocatable.fatbin"
.data
.balign 8
.incbin "second-80.fatbin"
.section .note.GNU-stack, "", @progbits
END
fatbinary -64 --create=relocatable.fatbin --image3=kind=elf,sm=90,file=relocatable.cubin
cc -shared leftovers.s -o leftovers.so
echo 'void __pgi_uacc_enter(void) {}' >pgi.c
cc -shared -fPIC leftovers.s pgi.c -o pgi.so
