# Triton 3.6.0 crashes on this kernel for gfx1100.
import torch
import triton
import triton.language as tl


@triton.jit
def kernel(floats, float_out, p0, p2, p3):
    rows = tl.arange(0, 2)
    v2 = tl.full([2], 0, tl.float32)
    for i3 in tl.range(p2, p0, 2):
        for i5 in tl.range(p3, p0, 2):
            v2 -= tl.sum(tl.load(floats + (tl.minimum(rows, i3)[:, None] + tl.arange(0, 64)[None, :])), 1)
    tl.store(float_out + rows, v2)


floats = torch.zeros(1, dtype=torch.float32, device="cuda")
float_out = torch.zeros(1, dtype=torch.float32, device="cuda")
kernel.warmup(floats, float_out, 2, 0, -1, num_warps=1, grid=(1, 1, 1))
