"""A stand-in for another library's device array, written from dlpack.h and the array API."""

import ctypes as c

CUDA, ROCM = 2, 10
# A capsule does not copy its name.
TENSOR_CAPSULE, EXCHANGE_CAPSULE = b"dltensor_versioned", b"dlpack_exchange_api"

new_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(
    ("PyCapsule_New", c.pythonapi)
)
Deleter = c.CFUNCTYPE(None, c.c_void_p)
Export = c.PYFUNCTYPE(c.c_int, c.py_object, c.POINTER(c.c_void_p))
CurrentStream = c.PYFUNCTYPE(c.c_int, c.c_int32, c.c_int32, c.POINTER(c.c_void_p))


class VersionedTensor(c.Structure):
    _fields_ = (
        ("version", c.c_uint32 * 2),
        ("context", c.c_void_p),
        ("deleter", Deleter),
        ("flags", c.c_uint64),
        ("data", c.c_void_p),
        ("device", c.c_int32 * 2),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    )


class ExchangeApi(c.Structure):
    _fields_ = (
        ("version", c.c_uint32 * 2),
        ("older", c.c_void_p),
        ("allocator", c.c_void_p),
        ("export", Export),
        ("import_", c.c_void_p),
        ("borrow", c.c_void_p),
        ("current_stream", CurrentStream),
    )


exports = {}


@Deleter
def delete(address):
    exports.pop(address)[0].loans -= 1


class Array:
    """32-bit integers at `address`. `loans` counts the exports that have not been given back."""

    def __init__(self, address, count, device, *, read_only=False, stride=1):
        self.address, self.device, self.read_only = address, device, read_only
        self.shape, self.strides = c.c_int64(count), c.c_int64(stride)
        self.loans = 0
        self.streams = []

    def export(self):
        tensor = VersionedTensor((1, 0), None, delete, self.read_only, self.address, self.device)
        tensor.ndim, tensor.code, tensor.bits, tensor.lanes = 1, 0, 32, 1
        tensor.shape, tensor.strides = c.pointer(self.shape), c.pointer(self.strides)
        exports[c.addressof(tensor)] = self, tensor
        self.loans += 1
        return c.addressof(tensor)

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream=None, max_version=None):
        self.streams.append(stream)
        return new_capsule(self.export(), TENSOR_CAPSULE, None)


@Export
def export(array, out):
    out[0] = array.export()
    return 0


@CurrentStream
def current_stream(_type, _id, out):
    out[0] = Tensor.current_stream
    return 0


exchange_api = ExchangeApi((1, 3), None, None, export, None, None, current_stream)


class Tensor(Array):
    """An array whose library, like PyTorch, tells which stream it is working on."""

    __dlpack_c_exchange_api__ = new_capsule(c.addressof(exchange_api), EXCHANGE_CAPSULE, None)
    current_stream = 0
