# Triton 3.6.0 crashes on this kernel for sm_90.
import torch
import triton
import triton.language as tl


@triton.jit(do_not_specialize=['p0'])
def kernel(ints, floats, float_out, p0):
    rows = tl.arange(0, 16)
    cols = tl.arange(0, 16)
    v0 = tl.full([16], 0, tl.float32)
    for i1 in tl.range(0, p0, 2):
        v0 = tl.maximum(v0, tl.sum(tl.load(floats + rows[:, None], mask=cols[None, :] < 2, other=1), 1))
    v3 = tl.sum((tl.load(ints + v0.to(tl.int32)[:, None]) + v0[:, None]).to(tl.int32)[:, :, None], 2)
    tl.store(float_out + rows[:, None], v3)


ints = torch.zeros(1, dtype=torch.int32, device="cuda")
floats = torch.zeros(1, dtype=torch.float32, device="cuda")
float_out = torch.zeros(1, dtype=torch.float32, device="cuda")
kernel.warmup(ints, floats, float_out, 1, num_warps=1, grid=(1, 1, 1))
