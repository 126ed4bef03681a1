"""Given code: the form that the checks ask of weights and of short answers, and what weights compute."""

from typing import Any

import numpy as np
from mlp_tools import Array

from autograder.checkkit import array, parts, require

Weights = list[tuple[Array, Array]]


def valid_weights(answer: Any, widths: list[int | None]) -> Weights:
    """Returns weights as arrays, or fails unless they fit the widths. A width of None may be any."""
    pairs = parts(answer, *(f"the (W, b) of layer {k}" for k in range(1, len(widths))))
    weights, D = [], widths[0]
    for k, (pair, M) in enumerate(zip(pairs, widths[1:]), 1):
        W, b = parts(pair, "W", "b")
        W = array(W, (D, M), f"the W of layer {k}")
        D = W.shape[1]
        weights.append((W, array(b, (D,), f"the b of layer {k}")))
    return weights


def relu_scores(weights: Weights, X: Array) -> Array:
    """Returns the scores that a ReLU network with these weights gives to the rows of X."""
    *hidden, (last_W, last_b) = weights
    for W, b in hidden:
        X = np.clip(np.dot(X, W) + b, 0, None)
    return np.dot(X, last_W) + last_b


def narrow_network(answer: Any, n: int) -> Weights:
    """Returns the answer of `parity_network` as arrays, or fails unless its widths are [n, at most n, 1]."""
    weights = valid_weights(answer, [n, None, 1])
    hidden = len(weights[0][1])
    require(hidden <= n, f"There may be at most {n} hidden units, and there are {hidden}.")
    return weights


def small_batch(answer: Any) -> Array:
    """Returns the answer of `silent_failure` as an array, or fails if it is outside the limits."""
    scores = array(answer, (None, None), "the scores")
    require(
        scores.size > 0 and max(scores.shape) <= 4, "The scores must have 1 to 4 rows and 1 to 4 columns."
    )
    require(np.abs(scores).max() <= 1000, "No score may be larger than 1000 in size.")
    return scores
