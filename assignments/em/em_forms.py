"""Given code: the form that the checks ask of a mixture, and of the answers to the reasoning questions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checkkit import array, close, parts, require

Array = NDArray[np.float64]
Model = tuple[Array, Array, Array]


def valid_model(answer: Any, K: int | None, D: int) -> Model:
    """Returns a mixture as arrays, or fails if it is not one. If K is None, any size will do."""
    weights, means, covariances = parts(answer, "weights", "means", "covariances")
    weights = array(weights, (K,), "the weights")
    means = array(means, (len(weights), D), "the means")
    covariances = array(covariances, (len(weights), D, D), "the covariances")
    require(
        (weights > 0).all() and abs(weights.sum() - 1) < 1e-6, "The weights must be positive and sum to 1."
    )
    close(covariances, covariances.swapaxes(1, 2), "the covariances, against their transposes")
    spectra = np.linalg.eigvalsh(covariances)
    require((spectra[:, 0] > 1e-13 * spectra[:, -1]).all(), "Each covariance must be positive definite.")
    return weights, means, covariances


def different_points(answer: Any, fewest: int, most: int) -> Array:
    """Returns points in the plane as an array, or fails if they repeat or there are too few or too many."""
    X = array(answer, (None, 2), "X")
    require(fewest <= len(X) <= most, f"X must have {fewest} to {most} rows, and has {len(X)}.")
    require(np.abs(X).max() <= 1e6, "No coordinate may be larger than 1,000,000 in size.")
    require(len(np.unique(X, axis=0)) == len(X), "The rows of X must all be different.")
    return X


def model_and_line(answer: Any, K: int) -> tuple[Model, Array]:
    """Returns the answer of `many_borders` as arrays, or fails if it breaks a rule of the docstring."""
    model, X = parts(answer, "model", "X")
    weights, means, covariances = valid_model(model, K, 1)
    close(weights, np.full(K, 1 / K), "the weights")
    require(np.ptp(means) == 0, "The means must all be equal.")
    X = array(X, (2 * K - 1, 1), "X")
    require((np.diff(X[:, 0]) > 0).all(), "The rows of X must increase.")
    return (weights, means, covariances), X
