"""The exceptions, one for each status of the library that a caller would handle."""


class Error(Exception):
    """Any failure of gpubin's. `status` has the name that the commands' JSON gives it."""

    status = "internal"


class InvalidArgumentError(Error, ValueError):
    """An argument is wrong, whether of a function or of a kernel."""

    status = "invalid_argument"


class FileError(Error, OSError):
    """A file cannot be read or written."""

    status = "io"


class NoGpuCodeError(Error):
    """The file is valid, but holds no image."""

    status = "no_gpu_code"


class UnsupportedError(Error):
    """gpubin cannot read the format, or the device cannot do what was asked."""

    status = "unsupported"


class DamagedError(Error):
    """The bytes contradict their format."""

    status = "damaged"


class LimitError(Error):
    """The input exceeds a limit, which FileOptions may raise."""

    status = "limit"


class IncompatibleError(Error):
    """There is GPU code, but not for this device. The message says why, and what to do."""

    status = "incompatible"


class NotFoundError(Error, LookupError):
    """No kernel or variable has that name."""

    status = "not_found"


class AmbiguousError(Error, LookupError):
    """Several kernels or variables fit the name."""

    status = "ambiguous"


class NoDeviceError(Error):
    """There is no such device. The message says why."""

    status = "no_device"


class DeviceError(Error, RuntimeError):
    """A kernel failed, or the vendor's runtime or driver did."""

    status = "runtime"


class WaitTimeoutError(Error, TimeoutError):
    """The time ran out. The work goes on, and you can wait for it again."""

    status = "timeout"


class OutOfMemoryError(Error, MemoryError):
    """The host or the device is out of memory."""

    status = "out_of_memory"


_CLASSES = {kind.status: kind for kind in Error.__subclasses__()}


def _error_for(status: str, message: str) -> Error:
    return _CLASSES.get(status, Error)(message)
