"""On the host, a test can hold a kernel at a gate, and a real library can take our buffers."""

import ctypes
import gc
import os
import signal
import threading
import weakref

import gpubin
import numpy as np
import pytest
import torch

from support import SAMPLES, SOLVER, python


class Gate:
    def __init__(self):
        self.program = gpubin.Program(SAMPLES / "llvm/host1.offload", "host")
        self.kernel = self.program.kernel("wait_at_gate")
        self.variable = self.program.variable("gate")
        self.out = gpubin.Buffer("host", np.zeros(1, np.int32))

    def open(self):
        ctypes.c_int.from_address(self.variable.address).value = 1


@pytest.fixture
def gate():
    gate = Gate()
    yield gate
    gate.open()
    gate.program.device.finish()


def test_a_tensor_is_not_copied():
    tensor = torch.zeros(8)[2:]
    seen = torch.zeros(1, dtype=torch.int64)
    gpubin.Program(SOLVER, "host").kernel("address_of").launch(tensor, seen)
    assert seen.item() == tensor.data_ptr()


@pytest.mark.parametrize("take", [np.from_dlpack, torch.from_dlpack])
def test_a_buffer_is_exported_in_place_and_outlives_its_name(take):
    buffer = gpubin.Buffer("host", np.arange(6, dtype=np.int16).reshape(2, 3))
    taken = take(buffer)
    buffer.write(np.arange(6, 12, dtype=np.int16))
    del buffer
    gc.collect()
    assert taken.tolist() == [[6, 7, 8], [9, 10, 11]]


def test_other_threads_run_during_a_wait(gate):
    event = gate.kernel.launch(gate.out)
    with pytest.raises(TimeoutError):
        event.wait(0.01)
    assert not event.done()
    threading.Timer(0.05, gate.open).start()
    event.wait()
    assert gate.out.read() == [1]


@pytest.mark.parametrize(
    "wait",
    [
        lambda gate: gate.kernel.launch(gate.out).wait(),
        lambda gate: gate.kernel.launch(gate.out) and gate.out.read(),
        lambda gate: gate.kernel.launch(gate.out) and gate.program.device.finish(),
        lambda gate: gate.kernel.launch(np.zeros(1, np.int32)),
        lambda gate: [gate.kernel.launch(gate.out) for _ in range(100)],
    ],
)
def test_ctrl_c_ends_each_kind_of_wait(gate, wait):
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        wait(gate)


def test_an_array_lives_until_its_launch_ends(gate):
    out = np.zeros(1, np.int32)
    alive = weakref.ref(out)
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        gate.kernel.launch(out)
    del out
    gc.collect()
    assert alive() is not None
    gate.open()
    gate.program.device.finish()
    assert alive() is None


def test_a_view_of_a_buffer_holds_the_result_when_the_launch_returns(gate):
    view = np.from_dlpack(gate.out)
    threading.Timer(0.05, gate.open).start()
    gate.kernel.launch(gate.out)
    assert view == [1]


@pytest.mark.parametrize("work", ["gpubin.check(path, 'gfx906')", "add.launch(values, values)"])
def test_python_exits_cleanly_while_a_daemon_thread_is_at_work(work):
    source = f"""if True:
        import array, gpubin, threading, time
        path, values = {str(SOLVER)!r}, array.array("i", [0, 0])
        add = gpubin.Program(path, "host").kernel("add_one_to_each")
        def loop():
            while True:
                {work}
        threading.Thread(target=loop, daemon=True).start()
        time.sleep(0.1)
        print("end")
    """
    assert python(source) == "end\n"
