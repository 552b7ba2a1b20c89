# shellcheck shell=bash
# What the scripts share: their packages, and the build. Sourcing it moves to the top of the tree.
cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit 2

heading() { printf '\n== %s\n' "$*"; }

source scripts/lib/packages.sh
source scripts/lib/install.sh
source scripts/lib/conda_toolchain.sh

# The compilers and libraries: these packages of Debian, or else conda-forge's toolchain.
want_toolchain() { # DEBIAN_PACKAGE...
  if [[ $GPUBIN_PACKAGES == apt ]]; then want_packages "$@"; else need_peer toolchain "${conda_toolchain[@]}"; fi
}

use_toolchain() { [[ $GPUBIN_PACKAGES == apt ]] || use_conda_toolchain "$PWD/build/peers/toolchain"; }

# A hash of all that goes into a release.
release_sources() {
  find CMakeLists.txt README.md pyproject.toml cmake include python scripts/{lib,release} src -type f -print0 |
    sort -z | xargs -0 sha256sum | sha256sum
}

# Makes build/dist, unless it was made from these very sources.
need_release() {
  [[ -e build/dist/SHA256SUMS && $(cat build/release/sources 2>/dev/null) == "$(release_sources)" ]] || scripts/release
}

# The simulator needs this ROCr for an MI300 or a Radeon.
want_rocr_6_3() { want_peer rocr-6.3 conda-forge rocr-runtime=6.3.3 libstdcxx libgcc; }

build() { # PRESET [CMAKE_OPTION...]
  build_folder=build/$1
  [[ $1 != release ]] || build_folder=build
  heading "Building in $build_folder/"
  local cache=$build_folder/CMakeCache.txt generator was=apt options=()
  use_toolchain
  # A folder that was configured by hand keeps its generator.
  generator=$(sed -n 's/^CMAKE_GENERATOR:INTERNAL=//p' "$cache" 2>/dev/null) || true
  # What CMake found among the packages of one source does not suit those of the other.
  if grep -qsF "LLVM_DIR:PATH=$PWD/build/peers/toolchain/" "$cache"; then was="conda-forge"; fi
  [[ $was == "$GPUBIN_PACKAGES" ]] || rm -f "$cache"
  # The tests expect Debian 12's releases of such peers as hipcc, and those would not suit this toolchain.
  # CMake still needs the system's uname, to learn the CPU.
  [[ $GPUBIN_PACKAGES == apt ]] || options=("-DCMAKE_UNAME=$(command -v uname)"
    "-DCMAKE_IGNORE_PATH=/bin;/usr/bin;/opt/rocm/bin" "-DCMAKE_IGNORE_PREFIX_PATH=/;/usr;/opt/rocm")
  # The tests bring their own Python, and CMake would keep the headers of one that the demo had found.
  cmake --preset "$1" -G "${generator:-Ninja}" --log-level=WARNING -U '_Python_*' "${options[@]}" "${@:2}"
  cmake --build --preset "$1" --parallel "$(nproc)"
}

report_left_out() {
  if [[ -s $build_folder/left-out.txt ]]; then
    echo
    cat "$build_folder/left-out.txt"
  fi
}
