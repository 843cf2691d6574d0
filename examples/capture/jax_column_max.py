"""JAX: the largest magnitude in each column of a matrix. docs/capture.md has the command."""

import jax
import jax.numpy as jnp
import numpy as np

matrix = np.random.default_rng(0).integers(-1000, 1000, (100, 40), dtype=np.int32)
result = np.asarray(jax.jit(lambda m: jnp.max(jnp.abs(m), axis=0))(matrix))
print(np.count_nonzero(result != np.abs(matrix).max(axis=0)), "of 40 columns differ from NumPy")
