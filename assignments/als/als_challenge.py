"""Given code: the challenge's problems, and its measure. The hidden check calls `unseen_rmse` too."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checkkit import array

Array = NDArray[np.float64]

N, M, K = 200, 100, 3


def draw_problem(rng: np.random.Generator) -> tuple[Array, NDArray[np.bool_]]:
    """Invents users and films. Returns the rating that each would give to each, and who watched what."""
    U = rng.normal(size=(N, K))
    Z = 0.8 * np.sqrt(M / K) * np.linalg.qr(rng.normal(size=(M, K)))[0]
    taste = U @ Z.T
    generosity, quality = rng.normal(0, 0.3, (N, 1)), rng.normal(0, 0.3, M)
    table = 3 + generosity + quality + taste + rng.normal(0, 0.5, (N, M))
    # People watch what is famous, and what is to their taste.
    fame = rng.normal(-2.8, 0.5, M)
    return table, rng.random((N, M)) < 1 / (1 + np.exp(-fame - 2 * taste))


def unseen_rmse(fill_in: Callable[..., Any], rng: np.random.Generator) -> float:
    """Measures `fill_in` on a fresh problem: its RMSE over all the films that each user has not watched."""
    table, watched = draw_problem(rng)
    users, items = rng.permutation(np.argwhere(watched)).T
    predicted = array(fill_in(users, items, table[users, items], N, M, rng), (N, M), "the table")
    return float(min(np.sqrt(np.mean((predicted - table)[~watched] ** 2)), 1000))
