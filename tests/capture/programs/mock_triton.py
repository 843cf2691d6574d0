"""Stands in for triton/compiler/compiler.py: what the hook sees of Triton 3.6."""

from types import SimpleNamespace


class CompiledKernel:
    def __init__(self, name, ir, signature, launcher, **metadata):
        self.name = self.hash = name
        self.asm = {"llir": ir, "cubin": b"\x7fELF" + bytes(14) + b"\xbe\0"}
        self.src = SimpleNamespace(signature=signature)
        target = SimpleNamespace(warp_size=32)
        self.metadata = SimpleNamespace(num_warps=1, shared=16, target=target, **metadata)
        self._run = None
        self.launcher = launcher

    @property
    def run(self):
        if self._run is None:
            self._run = self.launcher
        return self._run

    def __call__(self, *args):
        return self.run(1, 1, 1, 0, None, None, None, None, None, *args)
