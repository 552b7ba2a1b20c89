#!/usr/bin/env bash
# Links, in the current folder, three HIP objects as LINKER-KIND, for each linker and kind of file.
# They run without a GPU. Usage: make_linked.sh LLVM_BIN_DIR
set -euo pipefail
PATH=$1:$PATH
sources=$(dirname "$(readlink -f "$0")")

hip=(clang++ -x hip -nogpulib -nogpuinc -O2 -fPIC -mcode-object-version=5 --no-offload-new-driver
  --offload-arch={gfx1030,gfx906,gfx908} -c)
"${hip[@]}" -DRELEASE=1 "$sources/solver.hip" -o one.o
"${hip[@]}" "$sources/../../samples/first.hip" -o two.o
echo '__attribute__((device)) int third = 3;' >three.hip
"${hip[@]}" three.hip -o three.o
clang++ -O1 -fPIC -c "$sources/walking_runtime.cpp" -o runtime.o
for name in __hip{Register{Function,Var,ManagedVar},UnregisterFatBinary,PopCallConfiguration} hipLaunchKernel; do
  echo "void $name(void) {}"
done | clang -fPIC -x c -c - -o ignored.o
clang -fPIC -c "$sources/opener.c" -o opener.o
clang opener.o -o opener

for linker in bfd gold lld; do
  link=(clang++ "-fuse-ld=$linker" one.o two.o three.o runtime.o ignored.o)
  "${link[@]}" -pie opener.o -o "$linker-pie"
  "${link[@]}" -no-pie opener.o -o "$linker-fixed"
  "${link[@]}" -shared -o "$linker-shared"
  # Gold has no packed relocations.
  [[ $linker == gold ]] || "${link[@]}" -shared -Wl,-z,pack-relative-relocs -o "$linker-shared_relr"
  [[ $linker == gold ]] || "${link[@]}" -pie opener.o -Wl,-z,pack-relative-relocs -o "$linker-pie_relr"
done
