# shellcheck shell=bash
# What the scripts share: the Debian packages that they need, and the build. Sourcing it moves to
# the top of the tree.
cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit 2

# shellcheck disable=SC2034 # Each script uses the lists that it needs.
build_packages=(
  ca-certificates cmake g++ ninja-build pkg-config
  llvm-22-dev libarchive-dev libcli11-dev libexpected-dev libffi-dev libfmt-dev liblz4-dev liblzma-dev
  libzstd-dev nlohmann-json3-dev zlib1g-dev libhsa-runtime-dev
)
# shellcheck disable=SC2034
compiler_packages=(clang-22 clang-tools-22 lld-22)
# shellcheck disable=SC2034
simulator_packages=(libdrm-dev)

heading() { printf '\n== %s\n' "$*"; }

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get, so nothing is installed. On Debian this needs: $*"
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  heading "Installing with apt-get: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o Dpkg::Use-Pty=0 "${missing[@]}" >/dev/null
}

# Unpacks packages into build/peers/NAME, unless they are there. If the tool for their source is
# missing, CMake says which tests are left out.
add_peer() { # NAME conda-forge|conda-forge-with-dependencies|debian PACKAGE...
  local folder=$PWD/build/peers/$1 packages=("${@:3}") tool=micromamba options=() file
  [[ $2 != debian ]] || tool=apt-get
  [[ $2 != conda-forge ]] || options=(--no-deps)
  if ! command -v $tool >/dev/null || [[ $(cat "$folder/wanted" 2>/dev/null) == "${packages[*]}" ]]; then
    return
  fi
  heading "Unpacking from $2 into build/peers/$1: ${packages[*]}"
  rm -rf "$folder"
  if [[ $tool == micromamba ]]; then
    micromamba create --yes --quiet "${options[@]}" --override-channels --channel conda-forge \
      --prefix "$folder" "${packages[@]}"
  else
    mkdir -p "$folder"
    (cd "$folder" && apt-get download -qq -o "APT::Sandbox::User=$(id -un)" "${packages[@]}")
    for file in "$folder"/*.deb; do dpkg --extract "$file" "$folder" && rm "$file"; done
  fi
  echo "${packages[*]}" >"$folder/wanted"
}

# The simulator needs this ROCr for an MI300 or a Radeon.
add_rocr_6_3() { add_peer rocr-6.3 conda-forge rocr-runtime=6.3.3 libstdcxx libgcc; }

build() { # PRESET [CMAKE_OPTION...]
  build_folder=build/$1
  [[ $1 != release ]] || build_folder=build
  heading "Building in $build_folder/"
  # A folder that was configured by hand keeps its generator.
  local generator
  generator=$(sed -n 's/^CMAKE_GENERATOR:INTERNAL=//p' "$build_folder/CMakeCache.txt" 2>/dev/null) || true
  cmake --preset "$1" -G "${generator:-Ninja}" --log-level=WARNING "${@:2}"
  cmake --build --preset "$1" --parallel "$(nproc)"
}

report_left_out() {
  if [[ -s $build_folder/left-out.txt ]]; then
    echo
    cat "$build_folder/left-out.txt"
  fi
}
