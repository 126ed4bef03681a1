"""Given code: the challenge's problems, and its measure. The hidden check calls `excess_loss` too."""

from collections.abc import Callable
from typing import Any

import numpy as np
from em_forms import Array, Model, valid_model

from autograder.checkkit import require

D = 6
WEIGHTS = np.array([0.4, 0.3, 0.2, 0.1])
PROBLEMS = 5


def draw_problem(rng: np.random.Generator) -> tuple[Array, Array, Model]:
    """Invents a mixture. Returns 100 points from it to learn from, 1,000 new points, and the mixture."""

    def rotation() -> Array:
        return np.linalg.qr(rng.normal(size=(D, D)))[0]

    # Four nearly round groups, all equally far apart. Then one stretch is applied to the whole picture.
    stretch = rotation() * np.geomspace(3, 0.3, D) @ rotation()
    means = 4.5 * rotation()[: len(WEIGHTS)] @ stretch.T
    roots = np.array([stretch @ (rotation() * np.geomspace(1.25, 0.8, D)) for _ in WEIGHTS])
    groups = rng.choice(len(WEIGHTS), 1100, p=WEIGHTS)
    points = means[groups] + np.einsum("nij,nj->ni", roots[groups], rng.normal(size=(1100, D)))
    return points[:100], points[100:], (WEIGHTS, means, roots @ roots.swapaxes(1, 2))


def allowed_model(answer: Any) -> Model:
    """Returns the answer of `best_mixture` as arrays, or fails if it is outside the challenge's limits."""
    model = valid_model(answer, None, D)
    require(len(model[0]) <= 20, f"The mixture may have at most 20 components, and has {len(model[0])}.")
    return model


def excess_loss(
    fit: Callable[..., Any], log_likelihood: Callable[..., float], rng: np.random.Generator
) -> float:
    """Measures `fit`: the true mixture's log-likelihood per new point minus its own, over fresh problems."""
    losses = []
    for _ in range(PROBLEMS):
        X, new, truth = draw_problem(rng)
        model = allowed_model(fit(X, rng))
        losses.append((log_likelihood(new, truth) - log_likelihood(new, model)) / len(new))
    return float(np.fmin(np.mean(losses), 1000))  # a hopeless model can overflow
