"""Runs a test on every device, or with every image, that can run a file.

    @pytest.mark.gpubin("libsolver.so")
    def test_scales(gpubin_program):
        gpubin_program.kernel("scale").launch(y, np.float32(2), np.int32(4), block=4)

Where no device can, the test is skipped with the reason. With GPUBIN_REQUIRE_GPU=1 it fails unless
a GPU can. A file that cannot be read always fails it.
"""

import pytest

from ._gpubin import Device, Placement, Program, placements


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "gpubin(file, *, each_image=False, native_only=False): "
        "run the test on each device, or with each image, that can run the file",
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marker = metafunc.definition.get_closest_marker("gpubin")
    if marker is not None and "gpubin_program" in metafunc.fixturenames:
        found = placements(*marker.args, **marker.kwargs)
        metafunc.parametrize("gpubin_program", found, ids=[p.name for p in found], indirect=True)


def pytest_runtest_setup(item: pytest.Item) -> None:
    fixtures = getattr(item, "fixturenames", ())
    if item.get_closest_marker("gpubin") and "gpubin_program" not in fixtures:
        pytest.fail("the mark gpubin needs the fixture gpubin_program", pytrace=False)


@pytest.fixture
def gpubin_program(request: pytest.FixtureRequest) -> Program:
    """The file of the test's `gpubin` mark. Each test has its own, so variables start afresh."""
    placement: Placement | None = getattr(request, "param", None)
    if placement is None:
        pytest.fail("gpubin_program needs the mark @pytest.mark.gpubin(FILE)", pytrace=False)
    if placement.is_failure:
        pytest.fail(placement.reason.rstrip(), pytrace=False)
    program = placement.program()
    if program is None:
        pytest.skip(placement.reason.rstrip())
    request.node.user_properties.append(("gpubin_device", program.device.target))
    request.node.user_properties.append(("gpubin_selection", str(program.selection)))
    return program


@pytest.fixture
def gpubin_device(gpubin_program: Program) -> Device:
    """The device of `gpubin_program`."""
    return gpubin_program.device
