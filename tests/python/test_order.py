"""Whatever you do next, you see the result. These run on HIP, and on the late double of CUDA."""

import ctypes
import random
import sys
from types import SimpleNamespace

import foreign
import gpubin
import numpy as np
import pytest
import vendor

ONE = np.uint32(1)


@pytest.fixture
def program():
    return vendor.program()


@pytest.fixture
def stream():
    stream = vendor.Stream()
    foreign.Tensor.current_stream = stream.number
    yield stream
    foreign.Tensor.current_stream = 0


def buffer_of(program, value):
    return gpubin.Buffer(program.device, np.array([value], np.int32))


def wrapped(value):
    return (value + 2**31) % 2**32 - 2**31


class Cell:
    """One integer on the device, the value that it should have, and how to see it."""

    def __init__(self, argument, value, read):
        self.argument, self.value, self.read = argument, value, read


class Machine:
    """Does each step on the device, with no wait of its own, and in a sequential model."""

    def __init__(self, program, stream, seed):
        self.random, self.stream = random.Random(seed), stream
        self.fold = program.kernel("fold_into_state")
        # The kernels of one program are in order anyway, since they share its variables.
        self.axpys = [vendor.program().kernel("axpy") for _ in range(4)]
        self.queues = [gpubin.Queue(program.device), gpubin.Queue(program.device)]
        self.queues.append(gpubin.Queue(program.device, stream=vendor.Stream().number))
        self.last_on_a_queue = None
        whole = gpubin.Buffer(program.device, np.arange(3, dtype=np.int32))
        state = program.variable("state", np.int32)
        self.buffers = [self.cell_of(whole[i : i + 1], i) for i in range(3)]
        self.buffers += [self.cell_of(buffer_of(program, i), i) for i in (3, 4)]
        self.state = self.cell_of(state, 7)
        self.exported = self.cell_of(buffer_of(program, 5), 5)
        self.exported.argument.__dlpack__(stream=stream.number)
        self.tensors = [self.foreign_cell(vendor.Tensor) for _ in range(2)]
        host = np.array([9], np.int32)
        self.strangers = [self.foreign_cell(foreign.Array), Cell(host, 9, lambda: host[0])]

    @staticmethod
    def cell_of(buffer, value):
        return Cell(buffer, value, lambda: buffer.read()[0])

    def foreign_cell(self, kind):
        array = self.stream.array(6, kind)
        return Cell(array, 6, lambda: self.stream.read(array.address))

    def cells(self):
        return [*self.buffers, self.state, self.exported, *self.tensors, *self.strangers]

    def submit(self, work, cells):
        """Sometimes it gives a queue, and then keeps those in order, as a caller must."""
        is_on_stream = self.random.random() < 0.3 or any(cell in self.tensors for cell in cells)
        foreign.Tensor.current_stream = self.stream.number if is_on_stream else 0
        if self.random.random() < 0.6 or any(cell not in self.buffers for cell in cells):
            work(None)
            return
        queue = self.random.choice(self.queues)
        if self.last_on_a_queue:
            queue.after(self.last_on_a_queue)
        self.last_on_a_queue = work(queue)

    def launch(self):
        x, y = self.random.sample(self.cells(), 2)
        arguments = ONE, np.int32(3), x.argument, y.argument
        axpy = self.random.choice(self.axpys)
        self.submit(lambda queue: axpy.launch(*arguments, queue=queue), [x, y])
        y.value = wrapped(y.value + 3 * x.value)

    def launch_on_variable(self):
        self.fold.launch(np.uint32(5))
        self.state.value = wrapped(self.state.value * 31 + 5)

    def copy(self):
        x, y = self.random.sample([*self.buffers, self.state, self.exported], 2)
        self.submit(lambda queue: y.argument.copy_from(x.argument, queue=queue), [x, y])
        y.value = x.value

    def fill(self):
        y = self.random.choice([*self.buffers, self.state, self.exported])
        y.value = self.random.randrange(1000)
        self.submit(lambda queue: y.argument.fill(y.value, queue=queue), [y])

    def write(self):
        y = self.random.choice([*self.buffers, self.state, self.exported])
        y.value = self.random.randrange(1000)
        y.argument.write(np.int32(y.value))

    def foreign_write(self):
        y = self.random.choice([self.exported, *self.tensors])
        y.value = self.random.randrange(1000)
        self.stream.fill(y.argument.address, y.value)

    def foreign_read(self):
        assert self.stream.read(self.exported.argument.address) == self.exported.value

    def read(self):
        cell = self.random.choice(self.cells())
        assert cell.read() == cell.value


@pytest.mark.parametrize("seed", range(25))
def test_any_mix_of_work_gives_what_a_sequential_model_does(program, stream, seed):
    machine = Machine(program, stream, seed)
    steps = [machine.launch_on_variable, machine.copy, machine.fill, machine.write, machine.read]
    steps += [machine.foreign_write, machine.foreign_read] + [machine.launch] * 6
    for _ in range(60):
        machine.random.choice(steps)()
    assert [cell.read() for cell in machine.cells()] == [cell.value for cell in machine.cells()]


def test_a_launch_on_a_tensor_goes_on_its_stream_and_does_not_wait(program, stream):
    x, y = stream.array(0), stream.array(0)
    program.kernel("keep_busy").launch(np.uint32(100_000), x)
    event = program.kernel("axpy").launch(ONE, np.int32(2), x, y)
    assert y.loans == 1
    assert stream.read(y.address) == 200_000
    event.wait()
    assert y.loans == 0


def test_a_buffer_waits_for_each_queue_that_was_given_it(program):
    both = gpubin.Buffer(program.device, np.zeros(2, np.int32))
    busy = program.kernel("keep_busy")
    busy.launch(np.uint32(100_000), both[:1], queue=gpubin.Queue(program.device))
    busy.launch(ONE, both[1:], queue=gpubin.Queue(program.device))
    assert both.read().tolist() == [100_000, 1]


def test_a_bare_address_is_in_order_with_its_owners_stream(program, stream):
    x, y = stream.array(0), stream.array(0)
    stream.fill(x.address, 4)
    addresses = ctypes.c_void_p(x.address), ctypes.c_void_p(y.address)
    program.kernel("axpy").launch(ONE, np.int32(2), *addresses)
    assert stream.read(y.address) == 8


def test_a_bare_address_beside_a_tensor_is_in_order_too(program, stream):
    x, y = buffer_of(program, 0), stream.array(0)
    vendor.program().kernel("keep_busy").launch(np.uint32(100_000), x)
    program.kernel("axpy").launch(ONE, np.int32(2), ctypes.c_void_p(x.address), y)
    assert stream.read(y.address) == 200_000


def test_kernels_that_may_share_a_variable_are_in_order(program, stream):
    queue = gpubin.Queue(program.device)
    first = program.kernel("keep_busy").launch(
        np.uint32(100_000), buffer_of(program, 0), queue=queue
    )
    y = stream.array(0)
    program.kernel("store_one").launch(y).wait()
    assert first.done()


def test_a_tensor_on_a_per_thread_stream_is_waited_for(program, stream):
    x, y = stream.array(2), stream.array(0)
    foreign.Tensor.current_stream = 2
    assert program.kernel("axpy").launch(ONE, np.int32(3), x, y).done()
    assert stream.read(y.address) == 6


def test_a_view_of_a_pinned_buffer_sees_each_launch(program):
    pinned = gpubin.Buffer.empty(program.device, 1, np.int32, pinned=True)
    view = pinned.numpy()
    view[0] = 0
    program.kernel("keep_busy").launch(np.uint32(100_000), pinned)
    assert view[0] == 100_000


@pytest.mark.parametrize("names_its_stream", [False, True])
def test_cudas_array_interface_is_taken_and_given(program, stream, names_its_stream):
    class Numbers:
        def __init__(self, address):
            self.__cuda_array_interface__ = {
                "version": 3, "shape": (1,), "typestr": "<i4", "data": (address, False),
                "stream": stream.number if names_its_stream else None,
            }  # fmt: skip

    x, y = stream.array(0), buffer_of(program, 0)
    stream.fill(x.address, 4)
    program.kernel("axpy").launch(ONE, np.int32(2), Numbers(x.address), y)
    program.kernel("axpy").launch(ONE, np.int32(1), y, y)
    interface = y.__cuda_array_interface__
    assert (interface["typestr"], stream.read(interface["data"][0])) == ("<i4", 16)


def test_a_graph_captures_a_launch_and_a_buffer_sees_its_runs(program, stream):
    axpy = program.kernel("axpy")
    x, y = stream.array(2), buffer_of(program, 0)
    y.fill(1)
    replay = stream.capture(lambda: axpy.launch(ONE, np.int32(3), x, y))
    replay()
    replay()
    assert y.read() == [13]
    with pytest.raises(gpubin.InvalidArgumentError, match="graph cannot capture"):
        stream.capture(lambda: axpy.launch(ONE, np.int32(3), x, np.zeros(1, np.int32)))


def test_work_on_buffers_alone_goes_into_the_graph_of_the_current_stream(program, stream):
    axpy = program.kernel("axpy")
    x, y = stream.array(0), buffer_of(program, 0)

    def work():
        y.fill(1)
        axpy.launch(ONE, np.int32(1), y, y)
        axpy.launch(ONE, np.int32(1), y, x)
        y.fill(100)

    work()
    replay = stream.capture(work)
    replay()
    replay()
    assert stream.read(x.address) == 6


def torch_on(stream, is_hip):
    cuda = SimpleNamespace(
        is_initialized=lambda: True,
        is_current_stream_capturing=lambda: True,
        current_stream=lambda device: SimpleNamespace(cuda_stream=[stream][device]),
    )
    return SimpleNamespace(cuda=cuda, version=SimpleNamespace(hip="6.3" if is_hip else None))


def cupy_on(stream, is_hip):
    cuda = SimpleNamespace(
        runtime=SimpleNamespace(is_hip=is_hip),
        get_current_stream=lambda device: SimpleNamespace(ptr=[stream][device]),
    )
    return SimpleNamespace(cuda=cuda)


@pytest.mark.parametrize(("name", "library_on"), [("torch", torch_on), ("cupy", cupy_on)])
def test_work_on_buffers_joins_the_graph_of_a_library_that_has_passed_no_array(
    program, monkeypatch, name, library_on
):
    stream = vendor.Stream()
    axpy = program.kernel("axpy")
    x, y = buffer_of(program, 0), buffer_of(program, 0)

    def work():
        x.fill(2)
        axpy.launch(ONE, np.int32(3), x, y)

    # The stream of a build for the other vendor means nothing here.
    monkeypatch.setitem(sys.modules, name, library_on(0xBAD, is_hip=vendor.IS_CUDA))
    work()
    monkeypatch.setitem(sys.modules, name, library_on(stream.number, is_hip=not vendor.IS_CUDA))
    work()
    replay = stream.capture(work)
    replay()
    replay()
    assert y.read() == [24]


def test_work_that_would_escape_a_graph_says_how_to_join_it(program, stream):
    axpy = program.kernel("axpy")
    x, y = buffer_of(program, 2), buffer_of(program, 0)
    own = gpubin.Queue(program.device, stream=stream.number)
    foreign.Tensor.current_stream = 0

    def work(queue):
        axpy.launch(ONE, np.int32(3), x, y, queue=own)
        axpy.launch(ONE, np.int32(1), y, y, queue=queue)

    replay = stream.capture(lambda: work(own))
    replay()
    replay()
    assert y.read() == [36]
    stream.begin_capture()
    with pytest.raises(gpubin.DeviceError, match=r"queue=Queue\(device, stream="):
        work(None)
    stream.discard_capture()


def test_jaxs_arrays_are_never_written(program, stream):
    immutable = type("ArrayImpl", (foreign.Array,), {"__module__": "jaxlib._jax"})
    x, y = stream.array(2, immutable), np.ones(1, np.int32)
    program.kernel("axpy").launch(ONE, np.int32(3), x, y)
    with pytest.raises(gpubin.InvalidArgumentError, match=r"argument 4 .* read-only"):
        program.kernel("axpy").launch(ONE, np.int32(3), y, x)
    assert (stream.read(x.address), y[0]) == (2, 7)
