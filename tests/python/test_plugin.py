import gpubin
import pytest

from support import SAMPLES, SOLVER

GPUS = [f"amdgpu{index}" for index, device in enumerate(gpubin.devices()) if device.is_gpu]
HOST = f"host{len(GPUS)}"


@pytest.fixture
def run(pytester):
    def run(file, options=""):
        pytester.makepyfile(f"""
            import pytest

            @pytest.mark.gpubin({str(file)!r}, {options})
            def test_it(gpubin_program, gpubin_device):
                assert gpubin_program.device == gpubin_device
                print("\\nchose", gpubin_program.selection.images[0].target)
        """)
        return pytester.runpytest("-p", "gpubin.pytest_plugin", "-vs", "-rs", "--strict-markers")

    return run


def test_a_test_runs_on_each_device(run):
    result = run(SOLVER)
    result.assert_outcomes(passed=len(GPUS) + 1)
    for name in [*GPUS, HOST]:
        assert f"test_it[{name}]" in result.stdout.str()


def test_a_test_runs_with_each_image(run):
    result = run(SOLVER, "each_image=True")
    result.assert_outcomes(passed=2 * len(GPUS) + 1)
    for image in ("gfx906", "gfx906:xnack-"):
        assert result.outlines.count(f"chose {image}") == len(GPUS)


def test_a_test_is_skipped_with_the_reason_unless_a_gpu_is_required(run, monkeypatch):
    unfit = SAMPLES / "llvm/first-gfx1100-v5.hsaco"
    result = run(unfit)
    result.assert_outcomes(skipped=1)
    assert "gfx1100" in result.stdout.str().partition("short test summary")[2]
    monkeypatch.setenv("GPUBIN_REQUIRE_GPU", "1")
    run(unfit).assert_outcomes(errors=1)


def test_a_file_that_cannot_be_read_fails_the_test(run):
    result = run("missing.so")
    result.assert_outcomes(errors=1)
    assert "missing.so" in result.stdout.str()


def test_the_mark_without_the_fixture_is_an_error(pytester):
    pytester.makepyfile("""
        import pytest

        @pytest.mark.gpubin("missing.so")
        def test_it():
            pass
    """)
    pytester.runpytest("-p", "gpubin.pytest_plugin").assert_outcomes(errors=1)
