"""Given code: papayas, a finite class of rectangles, and Spambase."""

from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from autograder.checkkit import read_table

Array = NDArray[np.float64]
Labels = NDArray[np.int64]

TASTY = np.array([0.2, 0.8, 0.4, 0.8])  # the target rectangle of the experiments
THRESHOLDS = 0.01 * 2.0 ** np.arange(16)  # from 0.01 to 327.68, whatever the sample


def _inside(rectangle: Array, X: Array) -> Labels:
    return np.all(np.clip(X, rectangle[::2], rectangle[1::2]) == X, axis=1).astype(np.int64)


def papayas(m: int, target: Array, rng: np.random.Generator) -> tuple[Array, Labels]:
    """m points uniform on the unit square, labelled 1 inside the target rectangle and 0 outside."""
    X = rng.random((m, 2))
    return X, _inside(target, X)


def grid_problem() -> tuple[Labels, Labels, Array]:
    """(H, f, p_x) for the 25 cells of a 5 by 5 grid: all 225 rectangles of cells, with TASTY as the truth."""
    edges = np.linspace(0, 1, 6)
    centres = np.array(list(product(edges[:-1] + 0.1, repeat=2)))
    sides = list(combinations(edges, 2))
    H = np.array([_inside(np.array(across + up), centres) for across, up in product(sides, sides)])
    return H, _inside(TASTY, centres), np.full(25, 1 / 25)


def load_spambase() -> tuple[Array, Labels, list[str]]:
    """4,601 emails of 57 features, their labels (1 for spam, -1 otherwise), and the features' names."""
    table = read_table("spambase", __file__)
    names = [name for name in table if name != "spam"]
    return np.column_stack([table[name] for name in names]), np.where(table["spam"] == 1, 1, -1), names


def draw(X: Array, y: Labels, m: int, rng: np.random.Generator) -> tuple[Array, Labels]:
    """m independent draws, with replacement, from the rows of X and their labels."""
    rows = rng.integers(len(X), size=m)
    return X[rows], y[rows]
