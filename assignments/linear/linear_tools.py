"""Given code: three data sets, folds, a suspect function, and the challenge's problems."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checkkit import array, integers, parts, read_table, require

Array = NDArray[np.float64]
Labels = NDArray[np.int64]

LEARNERS = ("least squares", "ridge", "map", "standardised ridge")
CHANGES = ("shift", "rescale", "rotate", "copy column", "repeat rows")


def load_penguins() -> tuple[Array, Array]:
    """The bill length, bill depth and flipper length of 342 penguins in mm, and their mass in kg."""
    table = read_table("penguins", __file__)
    X = np.column_stack([table[f"{name}_mm"] for name in ("bill_length", "bill_depth", "flipper_length")])
    return X, table["body_mass_g"] / 1000


def load_words() -> tuple[Array, Labels]:
    """For 4,601 emails, whether each of 48 words and 6 characters appears, and the labels: 1 is spam."""
    table = read_table("spambase", __file__)
    y = table.pop("spam").astype(np.int64)
    return (np.column_stack(list(table.values()))[:, :54] > 0).astype(float), y


def load_digits() -> tuple[Array, Labels]:
    """1,797 images of 8 by 8 pixels, each a row of 64 values from 0 to 1, and the digit that each shows."""
    table = read_table("digits", __file__)
    return np.column_stack([table[f"pixel_{j}"] for j in range(64)]) / 16, table["digit"].astype(np.int64)


def with_ones(X: Array) -> Array:
    """X with a column of ones in front."""
    return np.insert(X, 0, 1.0, axis=1)


def make_folds(N: int, K: int, rng: np.random.Generator) -> Labels:
    """A random fold from 0 to K - 1 for each of N rows. The folds' sizes differ by at most one."""
    return rng.permutation(N) % K


def suspect_design(X_train: Array, X_test: Array) -> tuple[Array, Array]:
    """A colleague's way to standardise the training and the test points."""
    both = np.vstack([X_train, X_test])
    scaled = (both - both.mean(axis=0)) / both.std(axis=0)
    return scaled[: len(X_train)], scaled[len(X_train) :]


def sparse_problem(rng: np.random.Generator) -> tuple[Array, Array, Array, Array]:
    """A synthetic (X_train, y_train, X_test, truth). `truth` holds the test targets, free of noise."""
    slopes = np.zeros(60)
    slopes[rng.choice(60, 5, replace=False)] = rng.uniform(0.7, 1.3, 5) * rng.choice([-1, 1], 5)
    causes = rng.normal(size=(130, 60))
    truth = causes @ slopes / np.linalg.norm(slopes) + rng.normal(0, 3)
    noise = rng.normal(size=80) * np.where(rng.permutation(80) < 12, 2.5, 0.25)
    X = causes * 10 ** rng.uniform(-1, 1, 60) + rng.normal(0, 3, 60)
    return X[:80], truth[:80] + noise, X[80:], truth[80:]


def challenge_error(predict: Callable[..., Any], rng: np.random.Generator, problems: int = 16) -> float:
    """The challenge's measure: the root mean squared error of `predict`, averaged over fresh problems."""
    errors = []
    for _ in range(problems):
        X_train, y_train, X_test, truth = sparse_problem(rng)
        predictions = array(predict(X_train, y_train, X_test), truth.shape, "the predictions")
        errors.append(np.sqrt(np.mean(np.clip(predictions - truth, -1e6, 1e6) ** 2)))
    return float(np.mean(errors))


# The checks read your answers to the reasoning questions with the functions below.


def _points(answer: Any, what: str, fewest: int, most: int) -> Array:
    X = array(answer, (None, 2), what)
    require(fewest <= len(X) <= most, f"{what} needs from {fewest} to {most} rows, and has {len(X)}.")
    require(np.abs(X).max() <= 100, f"Every entry of {what} must be from -100 to 100.")
    return X


def read_changes(answer: Any) -> dict[str, list[str]]:
    """The answer to `invariance`, with each list in the order of CHANGES."""
    require(isinstance(answer, dict) and set(answer) == set(LEARNERS), f"Expected the keys {LEARNERS}.")
    for changes in answer.values():
        require(isinstance(changes, list | tuple | set), "Each value must be a list of changes.")
        known = all(isinstance(change, str) and change in CHANGES for change in changes)
        require(known, f"Each change must be one of {CHANGES}.")
    return {learner: [change for change in CHANGES if change in answer[learner]] for learner in LEARNERS}


def read_flip(answer: Any) -> tuple[Array, Array]:
    """The design matrix and the targets of an answer to `flip`."""
    X, y = parts(answer, "X", "y")
    Phi = with_ones(_points(X, "X", 3, 20))
    y = array(y, (len(Phi),), "y")
    require(np.abs(y).max() <= 100, "Every entry of y must be from -100 to 100.")
    require(np.linalg.matrix_rank(Phi) == 3, "The ones and the two columns of X must be independent.")
    return Phi, y


def read_fooled(answer: Any) -> tuple[Array, Labels]:
    """The features and the labels of an answer to `fooled`."""
    X, y = parts(answer, "X", "y")
    X = integers(X, (None, None), "X", below=2)
    y = integers(y, (len(X),), "y", below=2)
    require(len(X) <= 30 and 1 <= X.shape[1] <= 12, "X may have up to 30 rows, and from 1 to 12 columns.")
    require(len(set(y)) == 2, "Both labels must be present.")
    require(np.array_equal(X[:, 0], y), "Column 0 of X must equal y.")
    return X.astype(float), y


def read_leak(answer: Any) -> tuple[Array, Labels, Array]:
    """The three arrays of an answer to `leak`."""
    X_train, y_train, X_test = parts(answer, "X_train", "y_train", "X_test")
    X_train, X_test = _points(X_train, "X_train", 2, 10), _points(X_test, "X_test", 1, 10)
    y_train = integers(y_train, (len(X_train),), "y_train", below=2)
    require(len(set(y_train)) == 2, "Both labels must be present.")
    require(X_train.std(axis=0).min() >= 0.01, "Each training column needs a deviation of at least 0.01.")
    return X_train, y_train, X_test
