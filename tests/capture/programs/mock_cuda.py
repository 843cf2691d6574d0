"""The mock driver, as the test programs use it."""

import ctypes
import struct

driver = ctypes.CDLL("libcuda.so.1")
driver.mockAllocate.restype = driver.mockLoad.restype = ctypes.c_void_p
driver.cuInit(0)
Body = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_void_p))


def write(address, layout, *values):
    data = struct.pack(layout, *values)
    ctypes.memmove(address, data, len(data))


def read(address, layout):
    return struct.unpack(layout, ctypes.string_at(address, struct.calcsize(layout)))


def upload(layout, *values, name=None):
    address = driver.mockAllocate(ctypes.c_size_t(struct.calcsize(layout)), name and name.encode())
    write(address, layout, *values)
    return address


class Kernel:
    """`body` gets the fields of all arguments, and may return an error code."""

    def __init__(self, name, layouts, body):
        self.layouts = layouts
        self.body = Body(
            lambda args: body(*(v for n, form in enumerate(layouts) for v in read(args[n], form))) or 0
        )
        sizes = (ctypes.c_size_t * (len(layouts) + 1))(*map(struct.calcsize, layouts))
        self.handle = ctypes.c_void_p(driver.mockLoad(name.encode(), sizes, self.body))

    def __call__(self, *args, threads=1):
        packed = [
            ctypes.create_string_buffer(struct.pack(form, *(a if isinstance(a, tuple) else (a,))))
            for form, a in zip(self.layouts, args)
        ]
        driver.mockLaunch(self.handle, 1, threads, (ctypes.c_void_p * len(args))(*map(ctypes.addressof, packed)))
