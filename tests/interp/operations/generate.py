#!/usr/bin/env python3
"""Writes cases that apply each built-in to edge values, one folder for each suite.

Each operation fills its own stretch of the buffer for its result's type; `index.txt` says which.
The NVIDIA cases expect what an H200 gave, from recorded/. To record afresh, on such a machine:

    generate.py cases && for s in cases/nvidia/*; do culprit diff $s/kernel.ll --keep-files $s/kept; done
    generate.py cases --record
"""

import argparse
import ctypes
import json
import shutil
import struct
from collections import Counter
from pathlib import Path

import inputs
import nvidia
import opencl

RECORDED = Path(__file__).parent / "recorded"
BLOCK = 128
SHARED_HALVES = 8192
FLOATS = {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double"}


class Case:
    """Hands out the stretches of the buffers."""

    def __init__(self, threads: int):
        self.threads = threads
        self.inputs: Counter[str] = Counter()
        self.outputs: Counter[str] = Counter()
        self.index: list[str] = []

    def input(self, kind: str, first: int, count: int) -> str:
        self.inputs[kind] = max(self.inputs[kind], first + count)
        return "in." + kind

    def output(self, kind: str, count: int, name: str) -> int:
        self.index.append(f"out.{kind} {self.outputs[kind]} {name}\n")
        self.outputs[kind] += count
        return self.outputs[kind] - count

    def buffers(self) -> dict[str, dict]:
        given = {"in." + kind: inputs.buffer(kind, count) for kind, count in self.inputs.items()}
        return given | {"out." + kind: {"type": kind, "count": count, "fill": 0} for kind, count in self.outputs.items()}

    def write(self, folder: Path, file: str, text: str, expect: dict) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        launch = {"grid": [self.threads // BLOCK], "block": [BLOCK], "buffers": self.buffers()}
        launch |= {"args": list(launch["buffers"])} | ({"expect": expect} if expect else {})
        (folder / "kernel.json").write_text(json.dumps(launch))
        (folder / file).write_text(text)
        (folder / "index.txt").write_text("".join(self.index))


def split(kind: str) -> tuple[str, str, int]:
    """The kind of each lane, its type in IR, and the number of lanes."""
    lanes = 2 if kind.endswith("x2") else 1
    kind = kind.removesuffix("x2").replace("s16", "u16").replace("s32", "u32").replace("s64", "u64")
    scalar = kind.rpartition(".")[2]
    name = FLOATS.get(scalar) or f"i{inputs.width(scalar)}"
    return kind, f"<2 x {name}>" if lanes == 2 else name, lanes


def constraint(kind: str) -> str:
    lane, name, lanes = split(kind)
    return {"float": "f", "double": "d"}.get(name) or {16: "h", 32: "r", 64: "l"}[inputs.width(lane.rpartition(".")[2]) * lanes]


class NvidiaCase(Case):
    def __init__(self, threads: int):
        super().__init__(threads)
        self.body: list[str] = []
        self.declarations: set[str] = set()

    def emit(self, text: str) -> str:
        self.body.append(f"  %v{len(self.body)} = {text}\n")
        return f"%v{len(self.body) - 1}"

    def element(self, buffer: str, kind: str, first: int) -> str:
        lane, name, _ = split(kind)
        start = self.emit(f"getelementptr {split(lane)[1]}, ptr addrspace(1) %{buffer}, i32 {first}")
        return "ptr addrspace(1) " + self.emit(f"getelementptr {name}, ptr addrspace(1) {start}, i32 %id")

    def operand(self, kind: str, position: int) -> str:
        if "=" in kind:
            return kind.replace("=", " ")
        if kind == "i1":
            return "i1 " + self.emit(f"icmp ult {self.operand('n', position)}, 50")
        if kind == "shared":
            return "i32 ptrtoint (ptr addrspace(3) @tile to i32)"
        lane, name, lanes = split(kind)
        first = position * 2 * self.threads
        at = self.element(self.input(lane, first, lanes * self.threads), kind, first)
        return f"{name} " + self.emit(f"load {name}, {at}")

    def add(self, op: nvidia.Operation) -> None:
        operands = [self.operand(kind, position) for position, kind in enumerate(op.operands)]
        types = ["i1" if kind == "i1" else split(kind)[1] for kind in op.results]
        result = types[0] if len(types) == 1 else "{" + ", ".join(types) + "}"
        if op.is_assembly:
            codes = ["=&" + constraint(kind) for kind in op.results]
            codes += ["r" if kind == "shared" else constraint(kind) for kind in op.operands]
            callee = f'asm sideeffect "{op.name}", "{",".join(codes)}"'
        else:
            callee = "@" + op.name
            parameters = ", ".join(operand.rpartition(" ")[0] for operand in operands)
            self.declarations.add(f"declare {result} {callee}({parameters})\n")
        whole = self.emit(f"call {result} {callee}({', '.join(operands)})")
        for position, (kind, name) in enumerate(zip(op.results, types)):
            part = whole if len(types) == 1 else self.emit(f"extractvalue {result} {whole}, {position}")
            if kind == "i1":
                kind, name, part = "u32", "i32", self.emit(f"zext i1 {part} to i32")
            lane, _, lanes = split(kind)
            at = self.element("out." + lane, kind, self.output(lane, lanes * self.threads, op.name))
            self.body.append(f"  store {name} {part}, {at}\n")

    def fill_tile(self) -> None:
        tile = f"<{SHARED_HALVES // BLOCK} x half>"
        source = self.emit(f"getelementptr {tile}, ptr addrspace(1) %{self.input('whole.f16', 0, SHARED_HALVES)}, i32 %thread")
        data = self.emit(f"load {tile}, ptr addrspace(1) {source}, align 16")
        at = self.emit(f"getelementptr {tile}, ptr addrspace(3) @tile, i32 %thread")
        self.body.append(f"  store {tile} {data}, ptr addrspace(3) {at}, align 16\n"
                         '  call void asm sideeffect "fence.proxy.async; bar.sync 0;", "~{memory}"()\n')

    def text(self) -> str:
        parameters = ", ".join(f"ptr addrspace(1) %{name}" for name in self.buffers())
        return f"""target triple = "nvptx64-nvidia-cuda"
@tile = internal addrspace(3) global [{SHARED_HALVES} x half] undef, align 1024
define ptx_kernel void @operations({parameters}) "target-cpu"="sm_90a" "target-features"="+ptx84" {{
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %first = mul i32 %group, {BLOCK}
  %id = add i32 %first, %thread
{"".join(self.body)}  ret void
}}
{"".join(sorted(self.declarations))}"""


C_TYPES = {"char": "i8", "uchar": "u8", "short": "i16", "int": "i32", "uint": "u32", "long": "i64", "ulong": "u64",
           "float": "f32", "double": "f64", "n": "n", "tame.float": "tame.f32"}


def opencl_text(case: Case, functions: list[opencl.Function]) -> str:
    def c_type(kind: str) -> str:
        return "int" if kind == "n" else next(name for name, own in C_TYPES.items() if own == kind.rpartition(".")[2])

    lines = []
    for result, expression, operands in functions:
        line = ""
        for position, kind in enumerate(C_TYPES[name] for name in operands):
            buffer = case.input(kind, position * case.threads, case.threads).replace(".", "_")
            line += f"{c_type(kind)} {'abc'[position]} = {buffer}[id + {position * case.threads}]; "
        first = case.output(C_TYPES[result], case.threads, f"{expression} of {' '.join(operands)}")
        lines.append(f"  {{ {line}out_{C_TYPES[result]}[id + {first}] = {expression}; }}\n")
    parameters = ", ".join(f"global {c_type(name.partition('.')[2])} *{name.replace('.', '_')}" for name in case.buffers())
    return f"kernel void operations({parameters}) {{\n  size_t id = get_global_id(0);\n{''.join(lines)}}}\n"


def run_on_device(case: Case, ptx: bytes) -> dict[str, bytes]:
    cuda = ctypes.CDLL("libcuda.so.1")

    def check(name: str, *arguments: object) -> None:
        if status := getattr(cuda, name)(*arguments):
            raise RuntimeError(f"{name} gave error {status}")

    context, module, kernel = (ctypes.c_void_p() for _ in range(3))
    check("cuInit", 0)
    check("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    check("cuCtxSetCurrent", context)
    check("cuModuleLoadData", ctypes.byref(module), ptx)
    check("cuModuleGetFunction", ctypes.byref(kernel), module, b"operations")
    memory = {}
    for name, buffer in case.buffers().items():
        size = inputs.width(buffer["type"]) // 8
        values = [int(each, 16) for each in buffer.get("values", [])] or [0] * buffer["count"]
        data, address = b"".join(each.to_bytes(size, "little") for each in values), ctypes.c_void_p()
        check("cuMemAllocManaged", ctypes.byref(address), ctypes.c_size_t(len(data)), 1)
        ctypes.memmove(address, data, len(data))
        memory[name] = address, len(data)
    arguments = (ctypes.c_void_p * len(memory))(*(ctypes.addressof(address) for address, _ in memory.values()))
    check("cuLaunchKernel", kernel, case.threads // BLOCK, 1, 1, BLOCK, 1, 1, 0, None, arguments, None)
    check("cuCtxSynchronize")
    return {name: ctypes.string_at(*place) for name, place in memory.items() if name.startswith("out.")}


def as_npy(data: bytes) -> bytes:
    header = f"{{'descr': '|u1', 'fortran_order': False, 'shape': ({len(data)},), }}".ljust(117) + "\n"
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--groups", type=int, default=1, help=f"of {BLOCK} threads; only one is recorded")
    parser.add_argument("--record", action="store_true", help="run each case's kept PTX, and save its results")
    options = parser.parse_args()
    for suite in nvidia.SUITES:
        case, folder = NvidiaCase(options.groups * BLOCK), options.folder / "nvidia" / suite.__name__
        if suite is nvidia.matrices:
            case.fill_tile()
        for op in suite():
            case.add(op)
        files = {"out." + kind: RECORDED / f"{suite.__name__}.{kind}.npy" for kind in case.outputs}
        if options.record:
            RECORDED.mkdir(exist_ok=True)
            for name, data in run_on_device(case, next(folder.glob("kept/**/*.ptx")).read_bytes()).items():
                files[name].write_bytes(as_npy(data))
        files = {name: file for name, file in files.items() if file.exists() and options.groups == 1}
        case.write(folder, "kernel.ll", case.text(), {name: {"file": file.name} for name, file in files.items()})
        for file in files.values():
            shutil.copy(file, folder)
    for suite in opencl.SUITES:
        source = Case(options.groups * BLOCK)
        source.write(options.folder / "opencl" / suite.__name__, "kernel.cl", opencl_text(source, list(suite())), {})


if __name__ == "__main__":
    main()
