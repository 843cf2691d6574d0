# Triton 3.5.1 compiles this kernel wrongly for gfx942, from tritonamdgpu-fold-true-cmpi on.
import torch
import triton
import triton.language as tl


@triton.jit
def kernel(floats, float_out, p2):
    v0 = tl.full([2, 2], 0, tl.float32)
    if p2 > 2:
        tl.assume(p2 >= 3)
    else:
        v0 += tl.load(floats)
    tl.store(float_out + (tl.arange(0, 2)[:, None] + tl.arange(0, 2)[None, :]), v0)


floats = torch.tensor([-6.0], dtype=torch.float32, device="cuda")
float_out = torch.zeros(3, dtype=torch.float32, device="cuda")
kernel[(1, 1, 1)](floats, float_out, 2, num_warps=1)

got = [float_out[i].item() for i in [0, 1, 2]]
expected = [-6.0, -6.0, -6.0]
print("expected", expected)
print("got     ", got)
torch.testing.assert_close(got, expected, rtol=1e-3, atol=1e-6, equal_nan=True)
