import os
import pickle

import gpubin
import pytest

from support import SAMPLES, python

LLVM = SAMPLES / "llvm"


def test_importing_loads_no_backend_and_no_numpy():
    maps = python("import gpubin, sys; print(open('/proc/self/maps').read(), *sys.modules)")
    assert "libgpubin.so" in maps
    assert not [word for word in ("gpubin-host", "libcuda", "libhsa", "numpy") if word in maps]


def test_an_image_is_what_clangs_bundler_takes_out():
    file = gpubin.File(LLVM / "compressed-v3.hipfb")
    assert file.targets == ["gfx906:xnack+", "gfx906:xnack-"]
    image = file.bundles[0].images[1]
    assert (image.target, image.compression) == ("gfx906:xnack-", "zstd")
    assert image.size == len(image.read())
    plain = gpubin.File(LLVM / "plain.hipfb").bundles[0].images[1]
    assert plain.read() == (LLVM / "unbundled-xnack-.hsaco").read_bytes()
    assert image.read()[:64] == plain.read()[:64]


def test_an_image_has_the_kernels_and_variables_of_its_source():
    image = gpubin.File.from_bytes((LLVM / "plain.hipfb").read_bytes()).bundles[0].images[0]
    kernels = {kernel.name: kernel for kernel in image.kernels()}
    assert kernels.keys() == {"fill", "hungry", "recursive"}
    assert kernels["hungry"].parameter_sizes == [1, 8, 2]
    assert kernels["hungry"].shared_bytes == 256
    assert "bias" in image.variables()


def test_a_selection_gives_the_best_image_or_says_why_there_is_none():
    file = gpubin.File(LLVM / "plain.hipfb")
    fit = file.select("gfx906:xnack+")
    assert fit
    assert (fit.coverage, fit.fit, fit.images[0].target) == ("full", "native", "gfx906:xnack+")

    unfit = file.select("MI300X")
    assert not unfit
    assert unfit.images == [None]
    assert "--offload-arch=gfx942" in str(unfit)
    assert "--offload-arch=gfx942" in unfit.fixes[0].text


def test_each_failure_has_its_class(tmp_path):
    whole = (LLVM / "plain.hipfb").read_bytes()
    with pytest.raises(OSError, match="missing") as caught:
        gpubin.File(tmp_path / "missing")
    assert type(caught.value) is gpubin.FileError
    assert pickle.loads(pickle.dumps(caught.value)).status == "io"
    with pytest.raises(gpubin.DamagedError):
        gpubin.File.from_bytes(whole[:100])
    with pytest.raises(gpubin.LimitError):
        gpubin.File.from_bytes(whole, reading=gpubin.FileOptions(max_images=1))
    with pytest.raises(ValueError, match="banana"):
        gpubin.File.from_bytes(whole).select("banana")
    with pytest.raises(gpubin.NoGpuCodeError):
        gpubin.Program(gpubin.File.from_bytes(b"plain text"))
    with pytest.raises(gpubin.IncompatibleError, match="gfx906"):
        gpubin.Program(LLVM / "plain.hipfb")
    with pytest.raises(gpubin.NoDeviceError):
        gpubin.Device("cuda")


def test_a_path_need_not_be_utf_8(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.hipfb")
    path.write_bytes((LLVM / "plain.hipfb").read_bytes())
    assert gpubin.File(path).name == str(path)
    report = gpubin.check(tmp_path, "gfx803")
    assert report.files[0].path == str(path)
    assert b"will not run" in str(report).encode()
