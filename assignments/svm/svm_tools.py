"""Given code: the breast cancer data, folds, two toy problems, and a check of the dual constraints."""

import numpy as np
from numpy.typing import NDArray

from autograder.checkkit import array, read_table, require

Array = NDArray[np.float64]
Rows = NDArray[np.int64]


def load_cancer() -> tuple[Array, Array]:
    """30 measurements of each of 569 tumours, and the labels: +1 for malignant and -1 for benign."""
    table = read_table("breast_cancer", __file__)
    X = np.column_stack([column for name, column in table.items() if name != "malignant"])
    return X, 2.0 * table["malignant"] - 1


def five_folds(y: Array, rng: np.random.Generator) -> list[tuple[Rows, Rows]]:
    """The (training rows, test rows) of five random folds, with each class dealt evenly among them."""
    order = rng.permutation(len(y))
    fold = np.empty(len(y), dtype=int)
    fold[order[np.argsort(y[order], kind="stable")]] = np.arange(len(y)) % 5
    return [(order[fold[order] != k], order[fold[order] == k]) for k in range(5)]


def blobs(n: int, distance: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """n points in the plane, from two unit Gaussians whose centres are that far apart."""
    y = np.resize([1.0, -1.0], n)
    return rng.normal(size=(n, 2)) + np.outer(y, [0.8, 0.6]) * distance / 2 + [3, 2], y


def rings(n: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """n points in the plane: a noisy ring of positives inside one of negatives."""
    y = np.resize([1.0, -1.0], n)
    angles, radii = rng.uniform(0, 2 * np.pi, n), rng.normal(1.3 - 0.6 * y, 0.28)
    return radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]), y


def feasible(answer: object, y: Array, C: float) -> Array:
    """The answer as an array of multipliers. Fails the check if they break a constraint of the dual."""
    alpha = array(answer, y.shape, "alpha")
    low, high, balance = alpha.min(), alpha.max(), y @ alpha
    require(low >= -1e-6 * C, f"A multiplier is {low:.6g}, but none may be negative.", got="negative")
    require(
        high <= C + 1e-6 * C, f"A multiplier is {high:.8g}, but none may exceed C = {C:g}.", got="above C"
    )
    message = f"The sum of alpha_i y_i is {balance:.6g}, but must be 0."
    require(abs(balance) <= 1e-6 * len(y) * C, message, got="unbalanced")
    return alpha
