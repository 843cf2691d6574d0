"""A runner for clang.json: calls functions of a shared library on buffers in .npy files.

It takes pointers to buffers, integers and floats. For anything else it exits with a message, which
culprit reports as `unsupported`.
"""

import ctypes
import json
import mmap
import sys
from pathlib import Path
from typing import Any

SCALARS: dict[str, Any] = {
    "i32": ctypes.c_int32,
    "i64": ctypes.c_int64,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
}


class Array:
    """The data of a .npy file in aligned memory. With NumPy, use `load` and `save`."""

    def __init__(self, path: Path) -> None:
        contents = path.read_bytes()
        start = contents.index(b"\n", 10) + 1
        self.header, self.size = contents[:start], len(contents) - start
        self.memory = mmap.mmap(-1, self.size + 1)
        self.memory.write(contents[start:])
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.memory))

    def save(self, path: Path) -> None:
        path.write_bytes(self.header + self.memory[: self.size])


def convert(argument: dict[str, Any], arrays: dict[str, Array]) -> Any:
    if "buffer" in argument:
        return ctypes.c_void_p(arrays[argument["buffer"]].address + argument["offset"])
    if argument["type"] not in SCALARS or argument["pointers"]:
        sys.exit(f"error: cannot pass this {argument['type']}")
    return SCALARS[argument["type"]].from_buffer_copy(bytes.fromhex(argument["bytes"]))


def main(image: str, calls: str, inputs: str, outputs: str) -> None:
    plan = json.loads(Path(calls).read_text())
    if plan["globals"] or any(plan["buffers"].values()):
        sys.exit("error: cannot set globals, or pointers inside buffers")
    library = ctypes.CDLL(image)
    arrays = {name: Array(Path(inputs, name + ".npy")) for name in plan["buffers"]}
    for call in plan["calls"]:
        library[call["kernel"]](*(convert(argument, arrays) for argument in call["args"]))
    for name, array in arrays.items():
        array.save(Path(outputs, name + ".npy"))


if __name__ == "__main__":
    main(*sys.argv[1:])
