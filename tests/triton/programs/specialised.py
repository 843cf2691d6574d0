"""A product whose loop Triton splits over more warps than were asked for."""

import torch
import triton
import triton.language as tl


@triton.jit
def product(a, b, c, depth):
    left = tl.make_tensor_descriptor(a, [128, depth], [depth, 1], [128, 64])
    right = tl.make_tensor_descriptor(b, [128, depth], [depth, 1], [128, 64])
    out = tl.make_tensor_descriptor(c, [128, 128], [128, 1], [128, 128])
    for tile in tl.range(tl.program_id(0), 1, 2, warp_specialize=True):
        total = tl.zeros((128, 128), dtype=tl.float32)
        for k in range(0, depth, 64):
            total = tl.dot(left.load([tile * 128, k]), right.load([0, k]).T, total)
        out.store([tile * 128, 0], total.to(tl.float16))


triton.set_allocator(lambda size, *_: torch.empty(size, dtype=torch.int8, device="cuda"))
torch.manual_seed(0)
product[(1,)](*(torch.randn(128, 128, device="cuda").half() for _ in "abc"), 128, num_warps=4)
