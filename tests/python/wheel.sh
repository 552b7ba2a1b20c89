#!/usr/bin/env bash
# pip builds a wheel from a git repository that mirrors the working tree. It then works in a new
# environment, from Python and as a command, and needs no library but those of C and C++.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/../packaging/common.sh"
python=$build/python/python
solver=$build/tests/data/python/libsolver.so

"$here/mirror.sh" "$work/mirror.git"
# Without optimisation, since that would take most of the time.
CMAKE_GENERATOR=Ninja "$python" -m pip wheel --quiet --no-build-isolation --no-deps --no-index --no-cache-dir \
  --config-settings cmake.define.CMAKE_CXX_FLAGS_RELEASE=-O0 "git+file://$work/mirror.git"
"$python" -m venv --system-site-packages "new env"
PATH="$work/new env/bin:$PATH"
python -m pip install --quiet --no-index gpubin-*.whl
package=$(python -c 'import gpubin; print(gpubin.__path__[0])')
[[ $package == "$work/new env/"* && -e $package/py.typed && -s $package/_gpubin.pyi ]]

needed=$(find "$package" -type f \( -name '*.so*' -o -name gpubin \) -exec readelf --dynamic {} + |
  grep -oP 'NEEDED.*\[\K[^]]+' | sort -u)
[[ $needed == *libc.so* ]]
grep -vE '^(ld-linux.*|lib(c|m|gcc_s|stdc\+\+|gpubin|bz2))\.so' <<<"$needed" && exit 1
[[ $(ldd "$package/bin/gpubin") == *"$package/"*libbz2.so* ]]

# With the system's libarchive out of reach.
mkdir broken && touch broken/libarchive.so.13
tar --zstd -cf solver.tar.zst -C "${solver%/*}" libsolver.so
expect 0 LD_LIBRARY_PATH=broken gpubin check solver.tar.zst --target MI300X
expect 1 python -m gpubin check solver.tar.zst --target H100
expect 3 gpubin exec -- sh -c 'grep -q gpubin-hooks /proc/$$/maps && exit 3'
expect 0 gpubin devices
[[ $said != *"is not installed in"* ]]

cat >test_solver.py <<PYTHON
import gpubin, numpy, pytest

@pytest.mark.gpubin("$solver")
def test_scale(gpubin_program):
    y = numpy.ones(2, "f4")
    gpubin_program.kernel("scale").launch(y, numpy.float32(2), numpy.int32(2))
    assert list(y) == [2, 2]
    assert gpubin.check("solver.tar.zst", "MI300X").passed
PYTHON
expect 0 python -m pytest --quiet --strict-markers
[[ $said == *"1 passed"* ]]
if [[ -e $on_amd ]]; then
  expect 0 "$on_amd" gfx906 python -m pytest --quiet
  [[ $said == *"2 passed"* ]]
fi
