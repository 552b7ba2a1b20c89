#!/usr/bin/env bash
# The headers compile, with no warning, as C99 and as C++17.
# Usage: headers.sh BUILD_DIR COMPILER...
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"
export HIP_PLATFORM=amd

printf '#include <gpubin/%s>\n' gpubin.h backend.h hooks.h >all.c
printf '#include <gpubin/%s>\n' gpubin.hpp backend.h testing.hpp >all.cpp
cat >>all.cpp <<'USE'
void use(const gpubin::Kernel& kernel, const gpubin::Buffer<int>& buffer) { kernel.launch({2, 64}, buffer, 1); }
USE
cp all.cpp all.cu
cp all.cpp all.hip
strict=(-Wall -Wextra -Werror)
for compiler in "${@:2}"; do
  compile=("$compiler" "-I$here/../../include" -c -o all.o)
  case ${compiler##*/} in
    nvcc)
      "${compile[@]}" -Xcompiler -std=c99,-Wpedantic,-Werror all.c
      "${compile[@]}" -std=c++17 -Werror all-warnings all.cu
      ;;
    hipcc)
      "${compile[@]}" --offload-arch=gfx906 -x c -std=c99 -Wpedantic -Werror -Wno-unused-command-line-argument all.c
      "${compile[@]}" --offload-arch=gfx906 -std=c++17 "${strict[@]}" -Wno-unused-command-line-argument all.hip
      ;;
    *)
      "${compile[@]}" -std=c99 -Wpedantic "${strict[@]}" all.c
      "${compile[@]}" -std=c++17 -Wpedantic "${strict[@]}" all.cpp
      ;;
  esac
done
