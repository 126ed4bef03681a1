"""Given code: the digits, a split, a way to compare components, a shortcut, and the challenge's problems."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checkkit import array, read_table, require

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


def suspect_component(X: Array) -> Array:
    """A colleague's shortcut to the first component: the power method, started from the widest feature."""
    offsets = X - X.mean(axis=0)
    u = np.eye(X.shape[1])[X.var(axis=0).argmax()]
    for _ in range(20):
        u = (offsets @ u) @ offsets
        u /= np.linalg.norm(u)
    return u


def read_points(answer: Any) -> Array:
    """An answer to `stuck`."""
    X = array(answer, (None, None), "X")
    require(2 <= len(X) <= 10 and 2 <= X.shape[1] <= 5, "X needs from 2 to 10 rows, and 2 to 5 columns.")
    require(np.abs(X).max() <= 100, "Every entry of X must be from -100 to 100.")
    return X


def noisy_problem(rng: np.random.Generator) -> tuple[Array, Array]:
    """A synthetic (X, clean): 100 points in a subspace of 2 to 6 dimensions, with noise and without."""
    K = rng.integers(2, 7)
    clean = rng.normal(size=(100, K)) @ rng.normal(size=(K, 30)) / np.sqrt(K) + rng.normal(0, 3, 30)
    return clean + rng.normal(size=(100, 30)) * rng.permutation(np.geomspace(0.3, 3, 30)), clean


def challenge_error(denoise: Callable[..., Any], rng: np.random.Generator, problems: int = 20) -> float:
    """The challenge's measure: the root mean squared error of an entry, averaged over fresh problems."""
    errors = []
    for _ in range(problems):
        X, clean = noisy_problem(rng)
        estimate = array(denoise(X), clean.shape, "the estimate")
        errors.append(np.sqrt(np.mean(np.clip(estimate - clean, -1e6, 1e6) ** 2)))
    return float(np.mean(errors))
