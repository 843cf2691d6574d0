"""Numba: culprit capture -o cases -- python3 numba_kernels.py [LAUNCHES]"""
# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators

import math
import sys
import time

import numpy as np

# Numba-CUDA 0.30 needs this name, which NumPy 2.5 dropped.
vars(np).setdefault("row_stack", np.vstack)
from numba import cuda, int32  # noqa: E402


@cuda.jit(device=True)
def clamp(value, most):
    return min(max(value, 0), most)


@cuda.jit
def blur(image, out, weight):
    row, column = cuda.grid(2)
    if row < out.shape[0] and column < out.shape[1]:
        right = image[row, clamp(column + 1, image.shape[1] - 1)]
        out[row, column] = image[row, column] * weight + right


@cuda.jit
def block_sums(values, total):
    partial = cuda.shared.array(64, int32)
    thread = cuda.threadIdx.x
    partial[thread] = values[cuda.grid(1)]
    step = 32
    while step:
        cuda.syncthreads()
        if thread < step:
            partial[thread] += partial[thread + step]
        step //= 2
    if thread == 0:
        cuda.atomic.add(total, 0, partial[0])


@cuda.jit(fastmath=True)
def roots(values):
    values[cuda.grid(1)] = math.sqrt(values[cuda.grid(1)] * np.float32(0.5))


# Host arrays, which Numba copies to the device and back.
image = np.random.default_rng(0).random((12, 20), dtype=np.float32)
blurred = np.zeros_like(image)
blur[(2, 3), (8, 8)](image, blurred, np.float32(0.25))

# A strided view, and a stream of our own.
stream = cuda.stream()
values = cuda.to_device(np.arange(600, dtype=np.int32))
total = cuda.to_device(np.zeros(1, dtype=np.int32))
block_sums[4, 64, stream](values[3::2], total)
stream.synchronize()
assert total.copy_to_host()[0] == sum(range(3, 515, 2))

# Among these are subnormal numbers, which fastmath flushes.
small = cuda.to_device(np.geomspace(1e-44, 1e4, 64).astype(np.float32))
roots[1, 64](small)

if len(sys.argv) > 1:
    launches, best = int(sys.argv[1]), float("inf")
    for _ in range(10):
        start = time.perf_counter()
        for _ in range(launches):
            roots[1, 64](small)
        cuda.synchronize()
        best = min(best, time.perf_counter() - start)
    print(f"{best / launches * 1e6:.2f} us per launch")
