"""Given code: papayas, a finite class of rectangles, Spambase, and the challenge's problems."""

from collections.abc import Callable
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checkkit import array, integers, number, parts, read_table, require

Array = NDArray[np.float64]
Labels = NDArray[np.int64]

TASTY = np.array([0.2, 0.8, 0.4, 0.8])  # the target rectangle of the experiments
THRESHOLDS = 0.01 * 2.0 ** np.arange(16)  # from 0.01 to 327.68, whatever the sample


def _inside(rectangle: Array, X: Array) -> Labels:
    across, up = (np.clip(X[:, j], rectangle[2 * j], rectangle[2 * j + 1]) == X[:, j] for j in (0, 1))
    return (across & up).astype(np.int64)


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


def island(rng: np.random.Generator) -> Array:
    """A random target. Left and bottom are uniform from 0 to 0.4, and right and top from 0.6 to 1."""
    return 0.4 * rng.random(4) + [0, 0.6, 0, 0.6]


def challenge_error(guess: Callable[..., Any], rng: np.random.Generator, islands: int = 250) -> float:
    """The challenge's measure: the error of `guess` on 1,000 new papayas, averaged over fresh islands."""
    errors = []
    for _ in range(islands):
        target = island(rng)
        answer = guess(*papayas(30, target, rng))
        X, y = papayas(1000, target, rng)
        labels = 0 if answer is None else _inside(array(answer, (4,), "the rectangle"), X)
        errors.append(np.mean(labels != y))
    return float(np.mean(errors))


# The checks read your answers to the reasoning questions with the functions below.


def read_problem(answer: Any, k: int) -> tuple[Labels, Labels, Array]:
    """The (H, f, p_x) of an answer to `tight`."""
    H, f, p_x = parts(answer, "H", "f", "p_x")
    H = integers(H, (k, None), "H", below=2)
    n = H.shape[1]
    require(n <= 20, f"Use at most 20 points, not {n}.")
    p_x = array(p_x, (n,), "p_x")
    require(np.all(p_x >= 0) and abs(p_x.sum() - 1) <= 1e-6, "p_x must hold probabilities that sum to 1.")
    return H, integers(f, (n,), "f", below=2), p_x


def read_coin(answer: Any) -> tuple[float, Array]:
    """The (p, loss) of an answer to `more_data`."""
    p, loss = parts(answer, "p", "loss")
    p, loss = number(p, "p"), array(loss, (2, 2), "the loss")
    require(0 <= p <= 1, "p must be from 0 to 1.")
    require(loss.min() >= 0 and loss.max() <= 100, "Every loss must be from 0 to 100.")
    return p, loss
