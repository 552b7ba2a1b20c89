"""CuPy's arrays and streams, through the wheel."""

import types

import cupy
import gpubin
import numpy as np

from part import KERNELS, note

COUNT = 1000
program = gpubin.Program(KERNELS, "cuda:0")
note(f"CuPy {cupy.__version__}")

FILL_LATE = """
extern "C" __global__ void fill_late(int* x, int count, long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {}
  for (int i = 0; i < count; ++i) x[i] = 2;
}"""
fill_late = cupy.RawKernel(FILL_LATE, "fill_late")


def axpy_after_a_delay(cycles, **options):
    """Checks that the launch comes between CuPy's kernels, and says whether it waited."""
    x, y = cupy.zeros(COUNT, np.int32), cupy.full(COUNT, 10, np.int32)
    fill_late((1,), (1,), (x, np.int32(COUNT), np.int64(cycles)))
    axpy = program.kernel("axpy")
    has_waited = axpy.launch(np.uint32(COUNT), np.int32(3), x, y, block=256, **options).done()
    assert (y * 2).tolist() == [32] * COUNT
    return has_waited


def check_an_array_is_passed_in_place():
    axpy_after_a_delay(1)


def check_a_launch_follows_the_work_of_a_stream_that_it_was_not_told():
    with cupy.cuda.Stream(non_blocking=True):
        axpy_after_a_delay(500_000_000)


def check_a_launch_takes_its_turn_on_a_given_stream_without_waiting():
    with cupy.cuda.Stream(non_blocking=True) as stream:
        queue = gpubin.Queue(program.device, stream=stream.ptr)
        axpy_after_a_delay(1, queue=queue)
        assert not axpy_after_a_delay(2_000_000_000, queue=queue)


def check_a_graph_captures_work_on_buffers_alone():
    x, y = (gpubin.Buffer(program.device, np.zeros(COUNT, np.int32)) for _ in range(2))
    axpy = program.kernel("axpy")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        x.fill(2)
        axpy.launch(np.uint32(COUNT), np.int32(3), x, y, block=256)
        graph = stream.end_capture()
        graph.launch()
        graph.launch()
    assert y.read().tolist() == [12] * COUNT


def check_a_buffer_becomes_an_array_with_the_results_of_its_launches():
    y = gpubin.Buffer(program.device, np.zeros(COUNT, np.int32))
    program.kernel("keep_busy").launch(np.uint32(5_000_000), y)
    array = cupy.from_dlpack(y)
    assert (array.data.ptr, array[0].item()) == (y.address, 5_000_000)


def check_cudas_array_interface_serves_in_both_directions():
    x, y = cupy.full(COUNT, 2, np.int32), gpubin.Buffer(program.device, np.zeros(COUNT, np.int32))
    bare = types.SimpleNamespace(__cuda_array_interface__=x.__cuda_array_interface__)
    program.kernel("axpy").launch(np.uint32(COUNT), np.int32(3), bare, y, block=256)
    assert cupy.asarray(y).tolist() == [6] * COUNT
