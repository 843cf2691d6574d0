"""Triton: culprit capture -o cases -- python3 triton_kernels.py [LAUNCHES]"""
# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-calls, allow-untyped-decorators

import sys
import time

import torch
import triton
import triton.language as tl


@triton.jit
def scale_add(x, y, out, factor, count, BLOCK: tl.constexpr):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = index < count
    result = tl.load(x + index, mask=inside) * factor + tl.load(y + index, mask=inside)
    tl.store(out + index, result, mask=inside)


@triton.jit
def row_softmax(rows, out, stride, width, BLOCK: tl.constexpr):
    start, column = tl.program_id(0) * stride, tl.arange(0, BLOCK)
    row = tl.load(rows + start + column, mask=column < width, other=-float("inf"))
    powers = tl.exp(row - tl.max(row, axis=0))
    tl.store(out + start + column, powers / tl.sum(powers, axis=0), mask=column < width)


@triton.jit
def gather_through_table(table, out, BLOCK: tl.constexpr):
    source = tl.load(table + tl.program_id(0)).to(tl.pointer_type(tl.int32))
    column = tl.arange(0, BLOCK)
    tl.store(out + tl.program_id(0) * BLOCK + column, tl.load(source + column) + 1)


torch.manual_seed(0)
x = torch.randn(2000, device="cuda")
y = torch.randn(1000, device="cuda", dtype=torch.float16)
# The input and the output are two halves of one tensor.
scale_add[(4,)](x[:1000], y, x[1000:], 1.5, 1000, BLOCK=256)

rows = torch.randn(6, 100, device="cuda")
softmax = torch.empty_like(rows)
row_softmax[(6,)](rows, softmax, 100, 100, BLOCK=128)
assert torch.allclose(softmax, rows.softmax(1), atol=1e-6)

parts = [torch.arange(32, device="cuda", dtype=torch.int32) * n for n in (2, 3)]
gathered = torch.zeros(64, device="cuda", dtype=torch.int32)
gather_through_table[(2,)](torch.tensor([p.data_ptr() for p in parts]).cuda(), gathered, BLOCK=32)
assert torch.equal(gathered, torch.cat(parts) + 1)

if len(sys.argv) > 1:
    launches, best = int(sys.argv[1]), float("inf")
    for _ in range(10):
        start = time.perf_counter()
        for _ in range(launches):
            row_softmax[(6,)](rows, softmax, 100, 100, BLOCK=128)
        torch.cuda.synchronize()
        best = min(best, time.perf_counter() - start)
    print(f"{best / launches * 1e6:.2f} us per launch")
