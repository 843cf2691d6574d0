"""Triton kernels as they are written by hand: products, attention, a loss and a locked sum."""

# Triton compiles annotations, so a kernel has only those that it needs.
# mypy: disable-error-code="no-untyped-def, misc"

import torch
import triton
import triton.language as tl


@triton.jit
def product(a, b, c, size, depth, ROWS: tl.constexpr, STEP: tl.constexpr):
    m = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    n = tl.program_id(1) * 64 + tl.arange(0, 64)
    total = tl.zeros((ROWS, 64), dtype=tl.float32)
    for start in range(0, depth, STEP):
        k = start + tl.arange(0, STEP)
        left = tl.load(a + m[:, None] * depth + k[None, :])
        total = tl.dot(left, tl.load(b + n[None, :] * depth + k[:, None]), total)
    tl.store(c + m[:, None] * size + n[None, :], total.to(c.dtype.element_ty))


@triton.jit
def attention(q, k, v, out, log_sums, length, CAUSAL: tl.constexpr):
    rows = tl.program_id(0) * 64 + tl.arange(0, 64)
    d = tl.arange(0, 64)
    queries = tl.load(q + rows[:, None] * 64 + d[None, :])
    peak = tl.full((64,), float("-inf"), dtype=tl.float32)
    mass = tl.zeros((64,), dtype=tl.float32)
    total = tl.zeros((64, 64), dtype=tl.float32)
    for start in range(0, length, 64):
        keys = start + tl.arange(0, 64)
        scores = tl.dot(queries, tl.load(k + keys[None, :] * 64 + d[:, None])) * 0.125
        if CAUSAL:
            scores = tl.where(rows[:, None] >= keys[None, :], scores, -1e6)
        new_peak = tl.maximum(peak, tl.max(scores, axis=1))
        weights = tl.exp(scores - new_peak[:, None])
        decay = tl.exp(peak - new_peak)
        mass = mass * decay + tl.sum(weights, axis=1)
        values = tl.load(v + keys[:, None] * 64 + d[None, :])
        total = tl.dot(weights.to(values.dtype), values, total * decay[:, None])
        peak = new_peak
    tl.store(log_sums + rows, peak + tl.log(mass))
    tl.store(out + rows[:, None] * 64 + d[None, :], (total / mass[:, None]).to(out.dtype.element_ty))


@triton.jit
def cross_entropy(logits, targets, losses, gradients, words, BLOCK: tl.constexpr):
    row, column = tl.program_id(0), tl.arange(0, BLOCK)
    x = tl.load(logits + row * words + column, column < words, float("-inf")).to(tl.float32)
    peak = tl.max(x, axis=0)
    log_sum = peak + tl.log(tl.sum(tl.exp(x - peak), axis=0))
    chosen = column == tl.load(targets + row)
    tl.store(losses + row, log_sum - tl.sum(tl.where(chosen, x, 0.0), axis=0))
    tl.store(gradients + row * words + column, tl.exp(x - log_sum) - chosen, column < words)


@triton.jit
def locked_sum(x, dy, sums, locks, WIDTH: tl.constexpr, SHARES: tl.constexpr):
    """The weights' gradient of a layer norm: the rows add to a few partial sums, under locks."""
    row, column = tl.program_id(0), tl.arange(0, WIDTH)
    values = tl.load(x + row * WIDTH + column)
    centred = values - tl.sum(values, axis=0) / WIDTH
    normal = centred / tl.sqrt(tl.sum(centred * centred, axis=0) / WIDTH + 1e-5)
    term = tl.load(dy + row * WIDTH + column) * normal
    lock, place = locks + row % SHARES, sums + row % SHARES * WIDTH + column
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    is_first = tl.load(lock + SHARES) == 0
    tl.debug_barrier()
    if is_first:
        tl.atomic_xchg(lock + SHARES, 1)
    else:
        term += tl.load(place)
    tl.store(place, term)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


def normal(*shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    return torch.randn(*shape, device="cuda").to(dtype)


torch.manual_seed(0)
for kind in (torch.float16, torch.bfloat16, torch.float32, torch.float8_e4m3fn, torch.float8_e5m2):
    for height in (64, 32):  # On Hopper, the first takes wgmma and the second mma.
        factors = normal(64, 256, dtype=kind), normal(64, 256, dtype=kind)
        product[(64 // height, 1)](*factors, normal(64, 64), 64, 256, ROWS=height, STEP=64)
for kind in (torch.float16, torch.bfloat16, torch.float32, torch.float8_e4m3fn):
    for causal in (False, True):
        tensors = [normal(256, 64, dtype=kind) for _ in "qkv"]
        result = normal(256, 64, dtype=kind if kind.itemsize > 1 else torch.float16)
        attention[(4,)](*tensors, result, normal(256), 256, CAUSAL=causal, num_stages=2)
for kind in (torch.float16, torch.bfloat16):
    labels = torch.randint(1000, (8,), device="cuda")
    cross_entropy[(8,)](normal(8, 1000, dtype=kind), labels, normal(8), normal(8, 1000), 1000, 1024)
flags = torch.zeros(4, dtype=torch.int32, device="cuda")
locked_sum[(16,)](normal(16, 128), normal(16, 128), normal(2, 128), flags, WIDTH=128, SHARES=2)
torch.cuda.synchronize()
