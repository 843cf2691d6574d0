"""Hooks on the launches of Triton and Numba, set when the program imports them.

The hooks only describe a launch, in the fields of Request.h. The helper library beside this file
reads the device's memory and talks to culprit. A failure in here skips the launch, and the
program's own call is made exactly once whatever happens.
"""

from __future__ import annotations

import functools
import os
import struct
import sys
import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

    Field = tuple[str, bytes]


class Refusal(Exception):
    """Why a launch cannot be saved."""


@functools.lru_cache(maxsize=None)
def helper() -> Any:
    import ctypes

    library = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libculprit-capture.so"))
    address, text = ctypes.c_void_p, ctypes.c_char_p
    library.culpritAsk.restype = address
    library.culpritAsk.argtypes = [text, text, text, address]
    library.culpritAdd.argtypes = [address, text, text, ctypes.c_size_t]
    library.culpritRefuse.argtypes = library.culpritAfter.argtypes = [address, text]
    library.culpritBefore.argtypes = [address, ctypes.c_int, address]
    library.culpritClose.argtypes = [address]
    return library


def encode(text: object) -> bytes:
    return str(text).encode(errors="replace")


def numbers(*values: int) -> bytes:
    return b"".join(struct.pack("<Q", int(value) % 2**64) for value in values)


class Watched:
    """One compiled kernel. Once `skipped` is set, a hook only adds one to its `value`."""

    def __init__(self, front: str, name: str, identity: object) -> None:
        self.question = [encode(part) for part in (front, name, identity)]
        self.skipped: Any = None

    def ask(self) -> Launch | None:
        import ctypes

        counter = ctypes.c_void_p()
        handle = helper().culpritAsk(*self.question, ctypes.byref(counter))
        if counter.value:
            self.skipped = ctypes.c_uint64.from_address(counter.value)
        return Launch(handle) if handle else None


class Launch:
    """A launch that culprit wants. The program's own call is made inside `with`."""

    def __init__(self, handle: int) -> None:
        self.handle = handle
        self.wanted = False

    def describe(self, fields: Iterable[Field], stream: Callable[[], int], hip: bool) -> None:
        try:
            for key, value in fields:
                helper().culpritAdd(self.handle, encode(key), value, len(value))
            self.wanted = bool(helper().culpritBefore(self.handle, hip, stream()))
        except Refusal as refusal:
            helper().culpritRefuse(self.handle, encode(refusal))
        except Exception as error:
            reason = f"the hook does not understand this version of the front end: {error!r}"
            helper().culpritRefuse(self.handle, encode(reason))

    def __enter__(self) -> Launch:
        return self

    def __exit__(self, _type: object, error: BaseException | None, _trace: object) -> None:
        try:
            if self.wanted:
                helper().culpritAfter(self.handle, None if error is None else encode(repr(error)))
        finally:
            helper().culpritClose(self.handle)


def element_type(dtype: object) -> bytes:
    """The launch file's name for a type of NumPy, PyTorch or Numba. Nothing if it has none."""
    name = str(dtype).rpartition(".")[2]
    name = {"bool": "uint8", "complex64": "float32", "complex128": "float64"}.get(name, name)
    for long, short in (("bfloat", "bf"), ("float", "f"), ("uint", "u"), ("int", "i")):
        if name.startswith(long):
            return encode(short + name[len(long) :])
    return b""


def span(start: int, item: int, shape: Sequence[int], strides: Sequence[int]) -> bytes:
    """The first address and the size of a strided array. Strides are in bytes."""
    if 0 in shape:
        return numbers(start, 0)
    steps = [(count - 1) * stride for count, stride in zip(shape, strides)]
    return numbers(start + sum(s for s in steps if s < 0), item + sum(abs(s) for s in steps))


# Triton


def triton_tensor(value: Any) -> Iterator[Field]:
    if value is None or isinstance(value, int):
        yield "arg", numbers(value or 0)
        return
    yield "arg", numbers(value.data_ptr())
    tensor = value if hasattr(value, "untyped_storage") else getattr(value, "base", None)
    if tensor is not None and hasattr(tensor, "untyped_storage"):
        # A kernel may rightly reach past the view that it was given, but not past the storage.
        storage, item = tensor.untyped_storage(), tensor.element_size()
        strides = [stride * item for stride in tensor.stride()]
        yield "extent", numbers(storage.data_ptr(), storage.nbytes())
        yield "least", span(tensor.data_ptr(), item, tensor.shape, strides)
        yield "type", element_type(tensor.dtype)


def triton_argument(kind: Any, value: Any) -> Iterator[Field]:
    if isinstance(kind, tuple):
        for part in zip(kind, value):
            yield from triton_argument(*part)
    elif kind == "constexpr":
        return
    elif kind.startswith("*"):
        yield from triton_tensor(value)
    elif kind == "bf16":
        yield "arg", struct.pack("<f", value)[2:]
    elif kind in ("fp16", "fp32", "f32", "fp64"):
        yield "arg", struct.pack({"16": "<e", "32": "<f", "64": "<d"}[kind[-2:]], value)
    elif kind[0] in "iu" and kind[1:].isdigit():
        yield "arg", numbers(value)
    else:
        raise Refusal(f"a launch file cannot give a {kind}")


def triton_fields(metadata: Any, source: Any, code: Any, args: Sequence[Any]) -> Iterator[Field]:
    if "llir" not in code:
        raise Refusal("Triton kept no IR; unset TRITON_STORE_BINARY_ONLY and clear its cache")
    if getattr(metadata, "num_ctas", 1) != 1:
        raise Refusal("a launch file cannot describe clusters")
    if any(getattr(metadata, f"{use}_scratch_size", 0) for use in ("global", "profile")):
        raise Refusal("the kernel uses scratch memory that Triton allocates")
    yield "ir", encode(code["llir"])
    yield "image", code["hsaco" if "hsaco" in code else "cubin"]
    yield "grid", numbers(*args[:3])
    yield "block", numbers(metadata.num_warps * metadata.target.warp_size, 1, 1)
    yield "shared", numbers(metadata.shared)
    yield "null-tail", b""

    # The grid, stream, function, metadata twice and two hooks come before the kernel's arguments.
    values = args[9:]
    if len(source.signature) != len(values):
        raise Refusal("this version of Triton calls its launcher in an unknown way")
    for (name, kind), value in zip(source.signature.items(), values):
        fields = list(triton_argument(kind, value))
        yield from fields
        if fields and isinstance(name, str):
            yield "name", encode(name)


def watch_launcher(kernel: Any, original: Any) -> Any:
    # The result must not hold the kernel, which owns it and may unload its module when it dies.
    metadata, source, code = kernel.metadata, kernel.src, kernel.asm
    watched = Watched("triton", kernel.name, kernel.hash)

    @functools.wraps(original)
    def launcher(*args: Any, **named: Any) -> Any:
        if watched.skipped is not None:
            watched.skipped.value += 1
            return original(*args, **named)
        launch = None if 0 in args[:3] else watched.ask()
        if launch is None:
            return original(*args, **named)
        with launch:
            fields = triton_fields(metadata, source, code, args)
            launch.describe(fields, lambda: int(args[3] or 0), hip="hsaco" in code)
            return original(*args, **named)

    return launcher


class LauncherSlot:
    """Wraps the launcher that a `CompiledKernel` stores. With no `__get__`, reading it is free."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __set__(self, kernel: Any, launcher: Any) -> None:
        vars(kernel)[self.name] = launcher
        # A partial stands for a kernel that could not be loaded, and only raises.
        if launcher is not None and not isinstance(launcher, functools.partial):
            try:
                vars(kernel)[self.name] = watch_launcher(kernel, launcher)
            except Exception as error:
                helper().culpritNote(encode(f"a Triton kernel could not be watched: {error!r}"))


def hook_triton(compiler: ModuleType) -> None:
    # Newer releases have a property `run`, which reads `_run`.
    name = "_run" if hasattr(compiler.CompiledKernel, "run") else "run"
    setattr(compiler.CompiledKernel, name, LauncherSlot(name))


# Numba


def numba_integer(value: Any) -> int:
    return int(getattr(value, "value", value) or 0)


class NumbaLaunch:
    """Collects what `_prepare_args` makes of each argument, once it is on the device."""

    def __init__(self, launch: Launch, kernel: Any, shape: Sequence[Any]) -> None:
        self.launch, self.kernel, self.shape = launch, kernel, shape
        self.arrays: dict[int, tuple[Any, str]] = {}  # By the place of their first value.
        self.depth = self.prepared = 0
        self.alive: list[Any] = []  # Copies of host arrays are freed when the launch returns.

    def prepare(self, original: Any, kind: Any, *rest: Any) -> None:
        *_, write_backs, values = rest
        first = len(values)
        self.depth += 1
        try:
            original(self.kernel, kind, *rest)
        finally:
            self.depth -= 1
        self.alive += write_backs
        if hasattr(kind, "ndim") and len(values) - first == 5 + 2 * kind.ndim:
            self.arrays[first] = (kind, self.name(self.prepared))
        if self.depth == 0:
            self.prepared += 1
            if self.prepared == len(self.kernel.argument_types):
                self.describe(values)

    def name(self, index: int) -> str:
        code = getattr(getattr(self.kernel, "py_func", None), "__code__", None)
        return str(code.co_varnames[index]) if code and index < code.co_argcount else ""

    def describe(self, values: Sequence[Any]) -> None:
        self.launch.describe(self.fields(values), self.stream, hip=False)

    def stream(self) -> int:
        stream = self.shape[2]
        if hasattr(stream, "__cuda_stream__"):
            return numba_integer(stream.__cuda_stream__()[1])
        return numba_integer(getattr(stream, "handle", stream))

    def fields(self, values: Sequence[Any]) -> Iterator[Field]:
        import ctypes

        library = self.kernel._codelibrary
        if getattr(library, "referenced_objects", None):
            raise Refusal("the kernel's code holds the address of a device array")
        cubin = library.get_cubin()
        grid, block, _, shared = self.shape
        yield "ir", encode(self.kernel.inspect_llvm())
        yield "image", bytes(getattr(cubin, "code", cubin))
        yield "grid", numbers(*grid)
        yield "block", numbers(*block)
        yield "shared", numbers(shared or 0)
        if library._nvvm_options.get("fastmath"):
            yield "fast-math", b""
        for index, value in enumerate(values):
            real = isinstance(value, (ctypes.c_float, ctypes.c_double))
            yield "arg", bytes(value) if real else numbers(numba_integer(value))
            if index - 4 in self.arrays:
                kind, name = self.arrays[index - 4]
                item, start, *rest = map(numba_integer, values[index - 1 : index + 1 + 2 * kind.ndim])
                yield "extent", span(start, item, rest[: kind.ndim], rest[kind.ndim :])
                yield "type", element_type(kind.dtype)
                yield "name", encode(name)


def hook_numba(dispatcher: ModuleType) -> None:
    launch, prepare = dispatcher._Kernel.launch, dispatcher._Kernel._prepare_args
    for method, known in (
        (launch, ("self", "args", "griddim", "blockdim", "stream", "sharedmem")),
        (prepare, ("self", "ty", "val", "stream", "retr", "kernelargs")),
    ):
        if method.__code__.co_varnames[: method.__code__.co_argcount] != known:
            raise Refusal(f"{method.__name__} has other parameters than {known}")

    def watching(kernel: Any) -> Watched:
        watched = Watched("numba", getattr(kernel, "entry_name", ""), "")
        kernel._culprit_watched = watched
        return watched

    @functools.wraps(launch)
    def launch_and_watch(
        kernel: Any, args: Any, griddim: Any, blockdim: Any, stream: Any = 0, sharedmem: Any = 0
    ) -> Any:
        watched = kernel._culprit_watched or watching(kernel)
        if watched.skipped is not None:
            watched.skipped.value += 1
            return launch(kernel, args, griddim, blockdim, stream, sharedmem)
        taken = watched.ask()
        if taken is None:
            return launch(kernel, args, griddim, blockdim, stream, sharedmem)
        state = NumbaLaunch(taken, kernel, (griddim, blockdim, stream, sharedmem))
        thread = threading.get_ident()

        def prepare_and_watch(*given: Any) -> None:
            if threading.get_ident() == thread:
                state.prepare(prepare, *given)
            else:
                prepare(kernel, *given)

        with taken:
            if not kernel.argument_types:
                state.describe([])
            # On the instance and for this launch alone, so that skipped launches do not pay.
            kernel._prepare_args = prepare_and_watch
            try:
                return launch(kernel, args, griddim, blockdim, stream, sharedmem)
            finally:
                del kernel._prepare_args

    dispatcher._Kernel._culprit_watched = None
    dispatcher._Kernel.launch = launch_and_watch


HOOKS = {"triton.compiler.compiler": hook_triton, "numba.cuda.dispatcher": hook_numba}


def apply_hook(name: str, module: ModuleType) -> None:
    try:
        library = helper()
    except (ImportError, OSError) as error:
        print(f"culprit: launches of {name} cannot be saved: {error}", file=sys.stderr)
        return
    try:
        HOOKS[name](module)
    except Exception as error:
        library.culpritNote(encode(f"this version of {name} cannot be watched: {error!r}"))


class HookingLoader:
    """Runs a hook after the real loader has run the module, and then leaves no trace on it."""

    def __init__(self, spec: ModuleSpec) -> None:
        self._spec = spec
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        apply_hook(self._spec.name, module)


class Finder:
    """Lets the other finders do the finding. Numba's asks all finders again, so also this one."""

    def __init__(self) -> None:
        self._finding: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in HOOKS or name in self._finding:
            return None
        self._finding.add(name)
        try:
            for finder in sys.meta_path:
                spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
                if spec is not None:
                    if hasattr(spec.loader, "exec_module"):
                        spec.loader = HookingLoader(spec)  # type: ignore[assignment]
                    return spec
            return None
        finally:
            self._finding.remove(name)


def install() -> None:
    sys.meta_path.insert(0, Finder())
