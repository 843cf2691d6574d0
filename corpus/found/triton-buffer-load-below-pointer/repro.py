# Triton 3.6.0 compiles this kernel wrongly for gfx1100, from tritonamdgpu-convert-buffer-ops on.
import torch
import triton
import triton.language as tl


@triton.jit
def kernel(ints, float_out):
    rows = 0
    cols = 0
    tl.store(float_out + cols[None, :], tl.load(ints + (rows - 2)[:, None]).to(tl.float16))


ints = (torch.arange(1025, device="cuda") % 101).to(torch.int32)
float_out = torch.zeros(1, dtype=torch.float32, device="cuda")
kernel[(1, 1, 1)](ints[1024:], float_out, num_warps=1)

got = [float_out[i].item() for i in [0]]
expected = [12.0]
print("expected", expected)
print("got     ", got)
torch.testing.assert_close(got, expected, rtol=1e-3, atol=1e-6, equal_nan=True)
