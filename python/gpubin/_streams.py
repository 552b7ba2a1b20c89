"""Asks the libraries that can capture a graph which stream the calling thread works on."""

import sys
from collections.abc import Iterator

from ._gpubin import Device


def streams_that_may_be_captured(device: Device) -> Iterator[int]:
    """It imports no library, and does not make PyTorch start its runtime."""
    torch = sys.modules.get("torch")
    if (
        torch
        and torch.cuda.is_initialized()
        and _is_for(device, is_hip=bool(torch.version.hip))
        and torch.cuda.is_current_stream_capturing()
    ):
        yield torch.cuda.current_stream(device.properties.number).cuda_stream
    cupy = sys.modules.get("cupy")
    if cupy and _is_for(device, is_hip=cupy.cuda.runtime.is_hip):
        yield cupy.cuda.get_current_stream(device.properties.number).ptr


def _is_for(device: Device, *, is_hip: bool) -> bool:
    return device.backend == ("amdgpu" if is_hip else "cuda")
