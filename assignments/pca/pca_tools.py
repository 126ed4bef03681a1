"""Given code: the digits, a random split, and a way to compare components whatever their signs."""

import numpy as np
from numpy.typing import NDArray

from autograder.checkkit import read_table

Array = NDArray[np.float64]


def load_digits() -> tuple[Array, NDArray[np.int64]]:
    """1,797 images of 8 by 8 pixels, each a row of 64 values from 0 to 16, and the digit that each shows."""
    table = read_table("digits", __file__)
    return np.column_stack([table[f"pixel_{j}"] for j in range(64)]), table["digit"].astype(np.int64)


def split(X: Array, n_train: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """A random n_train rows of X, and the rest in random order."""
    shuffled = rng.permutation(X)
    return shuffled[:n_train], shuffled[n_train:]


def match_signs(U: Array, target: Array) -> Array:
    """U with each column negated if that brings it nearer to the same column of target."""
    # The small uneven tilt settles a column at right angles to its target, so U and -U give one result.
    tilted = target + 1e-6 * np.sin(np.arange(1, len(U) + 1))[:, None]
    return np.where(np.sum(U * tilted, axis=0) < 0, -U, U)
