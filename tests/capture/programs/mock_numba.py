"""Stands in for numba/cuda/dispatcher.py: what the hook sees of Numba-CUDA 0.30."""

import ctypes
from types import SimpleNamespace


class _Kernel:
    def __init__(self, name, ir, argument_types, py_func):
        self.entry_name, self.argument_types, self.py_func = name, argument_types, py_func
        self.inspect_llvm = lambda: ir
        cubin = SimpleNamespace(code=b"\x7fELF" + bytes(14) + b"\xbe\0")
        self._codelibrary = SimpleNamespace(get_cubin=lambda: cubin, _nvvm_options={"fastmath": True})

    def launch(self, args, griddim, blockdim, stream=0, sharedmem=0):
        values = []
        for kind, value in zip(self.argument_types, args):
            self._prepare_args(kind, value, stream, [], values)
        self.py_func(*args)

    def _prepare_args(self, ty, val, stream, retr, kernelargs):
        if hasattr(ty, "ndim"):
            start, count, stride = val
            kernelargs += [0, 0, count, 4, start, count, stride]
        else:
            kernelargs.append(ctypes.c_float(val))
