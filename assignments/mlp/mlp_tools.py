"""Given code: the digits, two spirals, and random splits."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from autograder.checkkit import read_table

Array = NDArray[np.float64]
Ints = NDArray[np.int64]
Data = tuple[Array, Ints]  # X, labels


@cache
def load_digits() -> Data:
    """Returns 1,797 images of 8 by 8 pixels, and their digits.

    Each image is a row of 64 values from 0 to 1, less the mean image.
    """
    table = read_table("digits", __file__)
    X = np.column_stack([table[f"pixel_{j}"] for j in range(64)]) / 16
    return X - X.mean(axis=0), table["digit"].astype(np.int64)


def split(data: Data, sizes: list[int], rng: np.random.Generator) -> list[Data]:
    """Returns disjoint random samples of the given sizes."""
    X, labels = data
    if sum(sizes) > len(X):
        raise ValueError(f"The sizes add up to {sum(sizes)}, but there are only {len(X)} rows.")
    return [(X[rows], labels[rows]) for rows in np.split(rng.permutation(len(X)), np.cumsum(sizes))[:-1]]


def spirals(n: int, rng: np.random.Generator) -> Data:
    """Returns n points in the plane, on two arms that wind round each other, and the arm of each."""
    labels, radius = np.arange(n) % 2, rng.uniform(0.2, 2, n)
    angle = 4 * radius + np.pi * labels
    points = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return points + rng.normal(0, 0.06, (n, 2)), labels
