# shellcheck shell=bash
# Unpacks packages of Debian's later suites into build/trials/trees, through an apt state of its own,
# so that nothing is installed. They need a newer glibc than this machine may have, which is in the
# `base` tree.

readonly trees=$PWD/build/trials/trees
# shellcheck disable=SC2034 # The trials use it.
readonly library_folder=usr/lib/x86_64-linux-gnu

# The packages of each tree. A name with no suite is from sid.
declare -rA tree_packages=(
  [base]="libc6 libgcc-s1 libstdc++6 libgomp1 libdrm-amdgpu1 libdrm2 libelf1t64 libnuma1 libzstd1 zlib1g
    libffi8 libedit2 libxml2-16 libz3-4 libtinfo6 libbsd0 libmd0 liblzma5 libssl3t64 libllvm21 libllvm22"
  [rocm-6.4]="libamdhip64-6 libhsa-runtime64-1 libamd-comgr3 libroctx64-4"
  [rocblas-6.4]="librocblas4 libhipblas2"
  [rocm-7.2]="libamdhip64-7/experimental libamdhip64-dev/experimental libhsa-runtime64-1/experimental
    libhsa-runtime-dev/experimental libamd-comgr3/experimental libroctx64-4/experimental rocm-device-libs-22/experimental"
  [rocblas-7.2]="librocblas5/experimental"
  [llvm-21]="clang-21 clang-tools-21 lld-21 libclang-cpp21 libclang-common-21-dev llvm-21-linker-tools
    llvm-21 libomp5 libomp-21-dev liboffload-21 liboffload-21-dev rocm-device-libs-21"
  [llama]="libggml0 libggml0-backend-hip libllama0 llama.cpp-tests"
)

later_apt() {
  local state=$trees/apt mirror suite
  if [[ ! -e $state/lists/fetched || -n $(find "$state/lists/fetched" -mmin +600) ]]; then
    mkdir -p "$state"/{lists/partial,cache/archives/partial,empty}
    touch "$state/status"
    # shellcheck disable=SC2016 # apt expands it.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
    for suite in sid experimental; do
      echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
    done >"$state/sources.list"
    printf '%s "%s";\n' Dir::Etc::sourcelist "$state/sources.list" Dir::Etc::sourceparts "$state/empty" \
      Dir::State::lists "$state/lists" Dir::State::status "$state/status" Dir::Cache "$state/cache" \
      APT::Sandbox::User "$(id -un)" >"$state/conf"
    apt-get -c "$state/conf" -qq update
    touch "$state/lists/fetched"
  fi
  apt-get -c "$state/conf" -qq "$@"
}

# A tree appears whole or not at all, and stays until its list of packages changes.
need_trees() { # NAME...
  local name package packages partial
  for name; do
    [[ $(cat "$trees/$name/wanted" 2>/dev/null) != "${tree_packages[$name]}" ]] || continue
    packages=()
    for package in ${tree_packages[$name]}; do
      [[ $package == */* ]] || package+=/sid
      packages+=("$package")
    done
    partial=$trees/$name.partial
    rm -rf "$partial" "${trees:?}/$name"
    mkdir -p "$partial"
    (cd "$partial" && later_apt download "${packages[@]}")
    for package in "$partial"/*.deb; do
      dpkg-deb --show "$package" >>"$partial/versions"
      dpkg-deb --extract "$package" "$partial"
      rm "$package"
    done
    echo "${tree_packages[$name]}" >"$partial/wanted"
    mv "$partial" "$trees/$name"
  done
}

# The upstream version of a package, such as 7.2.4.
version_of() { # TREE PACKAGE
  awk -v package="$2" '$1 == package { sub(/^[0-9]+:/, "", $2); sub(/[-+~].*/, "", $2); print $2 }' \
    "$trees/$1/versions"
}
