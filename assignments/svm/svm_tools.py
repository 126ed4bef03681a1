"""Given code: the breast cancer data, folds, synthetic problems, and ways to read your answers."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checkkit import array, parts, read_table, require

Array = NDArray[np.float64]
Rows = NDArray[np.int64]

CANDIDATES: dict[str, Callable[[Array, Array], Array]] = {
    "min": np.minimum,
    "max": np.maximum,
    "reciprocal": lambda x, z: 1 / (x + z),
    "window": lambda x, z: (np.abs(x - z) <= 1).astype(float),
    "cosine": lambda x, z: np.cos(x - z),
    "quartic": lambda x, z: np.exp(-((x - z) ** 4)),
}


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


def signal_problem(rng: np.random.Generator) -> tuple[Array, Array, Array, Array]:
    """A synthetic (X_train, y_train, X_test, y_test), with 40 and 100 signals from two new patterns."""
    waves = rng.uniform(0.6, 1.4, (2, 7)) * np.exp(2j * np.pi * rng.random((2, 7)))
    patterns = np.fft.irfft(np.pad(waves, ((0, 0), (1, 1))))
    patterns /= patterns.std(axis=1, keepdims=True)
    which = np.concatenate([rng.permutation(40) % 2, rng.integers(2, size=100)])
    rotated = patterns[which[:, None], (np.arange(16) + rng.integers(16, size=(140, 1))) % 16]
    X = rng.choice([-1, 1], (140, 1)) * rotated + rng.normal(size=(140, 1)) + rng.normal(0, 0.6, (140, 16))
    y = 2.0 * which - 1
    return X[:40], y[:40], X[40:], y[40:]


def challenge_accuracy(classify: Callable[..., Any], rng: np.random.Generator, problems: int = 12) -> float:
    """The challenge's measure: the test accuracy of `classify`, averaged over fresh problems."""
    accuracies = []
    for _ in range(problems):
        X_train, y_train, X_test, y_test = signal_problem(rng)
        scores = array(classify(X_train, y_train, X_test), y_test.shape, "the scores")
        accuracies.append(np.mean((scores >= 0) == (y_test > 0)))
    return float(np.mean(accuracies))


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


def read_proofs(answer: Any) -> dict[str, tuple[Array, Array] | None]:
    """The answer to `impostors`, with the largest entry of each v scaled to a size of 1."""
    named = isinstance(answer, dict) and set(answer) == set(CANDIDATES)
    require(named, f"Expected a dict with the keys {list(CANDIDATES)}.")
    proofs: dict[str, tuple[Array, Array] | None] = dict.fromkeys(CANDIDATES)
    for name in CANDIDATES:
        if answer[name] is not None:
            points, v = parts(answer[name], "points", "v")
            points = array(points, (None,), f"the points for '{name}'")
            v = array(v, points.shape, f"v for '{name}'")
            require(
                1 <= len(points) <= 6 and v.any(), f"'{name}' needs from 1 to 6 points, and a non-zero v."
            )
            require(points.min() >= 0.1 and points.max() <= 10, "Every point must be from 0.1 to 10.")
            proofs[name] = points, v / np.abs(v).max()
    return proofs


def read_data(answer: Any) -> tuple[Array, Array]:
    """The (X, y) of an answer to `sacrifice`."""
    X, y = parts(answer, "X", "y")
    X = array(X, (None, 2), "X")
    y = array(y, (len(X),), "y")
    require(set(y) == {-1, 1}, "The labels must be -1 and +1, with both present.")
    require(len(X) <= 12 and np.abs(X).max() <= 10, "X may have up to 12 rows, with entries from -10 to 10.")
    return X, y
