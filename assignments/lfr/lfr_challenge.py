"""Given code: the challenge's problem, and its measure. The hidden check calls `audited_accuracy` too."""

from collections.abc import Callable
from typing import Any

import numpy as np
from lfr_audit import auc, neighbour_scores
from lfr_tools import Array, Data, load_adult, split

from autograder.checkkit import array, number, parts, require

FREE_LEAK = 0.04  # what sampling error alone can cause


def draw_problem(rng: np.random.Generator) -> list[Data]:
    """Draws people from Adult to train on, to train the auditor and to test on. All are turned alike."""
    samples = split(load_adult()[0], [8000, 3000, 12000], rng)
    D = samples[0][0].shape[1]
    rotation = np.linalg.qr(rng.normal(size=(D, D)))[0]
    return [(X @ rotation, t, s) for X, t, s in samples]


def allowed_model(answer: Any, D: int) -> tuple[Array, Array, float]:
    """Returns the answer of `best_representation`, or fails if it is outside the challenge's limits."""
    mu, w, beta = parts(answer, "mu", "w", "beta")
    mu, beta = array(mu, (None, D), "mu"), number(beta, "beta")
    require(1 <= len(mu) <= 10, f"There must be 1 to 10 prototypes, and there are {len(mu)}.")
    require(np.abs(mu).max() <= 1e6, "No entry of mu may be larger than 1,000,000 in size.")
    require(0 < beta <= 1e9, "beta must be above 0 and at most 1e9.")
    return mu, array(w, (len(mu),), "w"), beta


def audited_accuracy(
    fit: Callable[..., Any], memberships: Callable[..., Any], rng: np.random.Generator
) -> tuple[float, float, float]:
    """Measures `fit` on a fresh problem. Returns the measure, then the accuracy and the leak."""
    train, (X_audit, _, s_audit), (X, t, s) = draw_problem(rng)
    mu, w, beta = allowed_model(fit(*train, rng), X.shape[1])
    known, R = (np.asarray(memberships(people, mu, beta)) for people in (X_audit, X))
    said = 1.0 * (R @ w >= 0)
    # For decisions of 0 and 1, |2 AUC - 1| is their discrimination.
    leak = max(abs(2 * auc(scores, s) - 1) for scores in (neighbour_scores(known, s_audit, R), said))
    accuracy = float(np.mean(said == t))
    return accuracy - max(leak - FREE_LEAK, 0), accuracy, leak
