"""Given code: the challenge's problems, and its measure. The hidden check calls `reading_accuracy` too."""

from collections.abc import Callable
from typing import Any

import numpy as np
from mlp_forms import Weights, relu_scores, valid_weights
from mlp_tools import Data

from autograder.checkkit import require

LETTERS, SIDE, NOISE = 6, 8, 0.25
MOST_NUMBERS = 30_000


def draw_problem(rng: np.random.Generator) -> tuple[Data, Data]:
    """Invents an alphabet. Returns 120 labelled pictures to learn from, and 1,500 new ones."""
    # A letter inks 12 of the 25 pixels in a corner of the page.
    alphabet = np.zeros((LETTERS, SIDE, SIDE))
    alphabet[:, :5, :5] = np.reshape([rng.permutation(25) < 12 for _ in range(LETTERS)], (LETTERS, 5, 5))
    # A picture slides its letter down and across. What leaves one edge of the page comes in at the other.
    labels = np.arange(1620) % LETTERS
    down, across = rng.integers(SIDE, size=(2, len(labels), 1, 1))
    rows, columns = np.indices((SIDE, SIDE))
    pictures = alphabet[labels[:, None, None], (rows - down) % SIDE, (columns - across) % SIDE]
    X = pictures.reshape(len(labels), -1) + rng.normal(0, NOISE, (len(labels), SIDE * SIDE))
    return (X[:120], labels[:120]), (X[120:], labels[120:])


def allowed_network(answer: Any) -> Weights:
    """Returns the answer of `best_network` as arrays, or fails if it is outside the challenge's limits."""
    require(isinstance(answer, list | tuple) and len(answer) > 0, "Return a list of pairs (W, b).")
    hidden: list[int | None] = [None for _ in answer[1:]]
    weights = valid_weights(answer, [SIDE * SIDE, *hidden, LETTERS])
    count = sum(W.size + b.size for W, b in weights)
    require(count <= MOST_NUMBERS, f"The network has {count:,} numbers, and may have {MOST_NUMBERS:,}.")
    return weights


def reading_accuracy(fit: Callable[..., Any], rng: np.random.Generator) -> float:
    """Measures `fit` on a fresh alphabet: the share of new pictures whose letter gets the highest score."""
    train, (X, labels) = draw_problem(rng)
    weights = allowed_network(fit(*train, rng))
    return float(np.mean(relu_scores(weights, X).argmax(axis=1) == labels))
