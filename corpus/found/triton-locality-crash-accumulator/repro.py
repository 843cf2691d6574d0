# Triton 3.6.0 crashes on this kernel for gfx1100.
import torch
import triton
import triton.language as tl


@triton.jit
def kernel(floats, float_out, p0, p2):
    v3 = tl.full([8], 0, tl.float32)
    for i4 in tl.range(p0, p2, 3, loop_unroll_factor=3):
        v3 += tl.min(tl.load(floats + (v3.to(tl.int32)[:, None] + tl.arange(0, 8)[None, :]) % 8), 1)
    tl.store(float_out + tl.arange(0, 8), v3)


floats = torch.zeros(1, dtype=torch.float32, device="cuda")
float_out = torch.zeros(1, dtype=torch.float32, device="cuda")
kernel.warmup(floats, float_out, 1, 2, num_warps=1, grid=(1, 1, 1))
