"""Principal components.

Points are the rows of X, and components are the columns of U. Array arguments are float arrays, and no
function may change them.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def covariance(X: Array) -> Array:
    """The covariance of the rows of X, dividing by N.

    X: (N, D), with N >= 1. Returns (D, D).

    >>> covariance(np.array([[0.0], [2.0]]))
    array([[1.]])
    """
    raise NotImplementedError("question covariance")


def top_eigenvectors(S: Array, K: int) -> tuple[Array, Array]:
    """The K largest eigenvalues of S, largest first, and their eigenvectors.

    S: (D, D), symmetric with no negative eigenvalue; 1 <= K <= D.
    Returns (eigenvalues, U), of shapes (K,) and (D, K). Column k of U belongs to eigenvalue k. The columns
    are orthonormal, even when an eigenvalue repeats, and either sign is right.

    >>> eigenvalues, U = top_eigenvectors(np.diag([1.0, 3.0]), 1)
    >>> eigenvalues, np.abs(U).T
    (array([3.]), array([[0., 1.]]))
    """
    raise NotImplementedError("question eigenvectors")


def fit_pca(X: Array, K: int) -> tuple[Array, Array, Array]:
    """The mean of X, its first K principal components, and the variance along each.

    X: (N, D); 1 <= K <= D. Returns (mean, U, variances), of shapes (D,), (D, K) and (K,), with the largest
    variance first. The columns of U are orthonormal, and either sign is right.

    >>> mean, U, variances = fit_pca(np.array([[1.0, 5.0], [5.0, 5.0]]), 1)
    >>> mean, np.abs(U).T, variances
    (array([3., 5.]), array([[1., 0.]]), array([4.]))
    """
    raise NotImplementedError("question components")


def encode(X: Array, mean: Array, U: Array) -> Array:
    """The code of each row of X, under a model that may have been fitted to other points.

    X: (N, D); mean: (D,); U: (D, K), with orthonormal columns. Returns (N, K).

    >>> encode(np.array([[4.0, 7.0]]), np.array([3.0, 5.0]), np.array([[0.0], [1.0]]))
    array([[2.]])
    """
    raise NotImplementedError("question codes")


def decode(Z: Array, mean: Array, U: Array) -> Array:
    """The point that each row of Z stands for.

    Z: (N, K); mean: (D,); U: (D, K), with orthonormal columns. Returns (N, D).

    >>> decode(np.array([[2.0]]), np.array([3.0, 5.0]), np.array([[0.0], [1.0]]))
    array([[3., 7.]])
    """
    raise NotImplementedError("question codes")


def projected_variance(X: Array, w: Array) -> float:
    """The variance, dividing by N, of the rows of X along the direction of w.

    X: (N, D); w: (D,), not zero, and not necessarily of unit length. Its length must not matter.

    >>> projected_variance(np.array([[0.0, 0.0], [2.0, 6.0]]), np.array([5.0, 0.0]))
    1.0
    """
    raise NotImplementedError("question directions")


def distortion(X: Array, w: Array) -> float:
    """The mean squared distance from the rows of X to the line through their mean in the direction of w.

    X: (N, D); w: (D,), not zero, and not necessarily of unit length. The mean is over the N points.

    >>> distortion(np.array([[0.0, 0.0], [2.0, 6.0]]), np.array([5.0, 0.0]))
    9.0
    """
    raise NotImplementedError("question directions")


def explained_variance(eigenvalues: Array, K: int) -> Array:
    """The share of the total variance that each of the first K components explains, largest first.

    eigenvalues: (D,), all those of a covariance matrix, in any order and not all zero; 1 <= K <= D.
    Returns (K,). The shares are not cumulative.

    >>> explained_variance(np.array([1.0, 3.0]), 1)
    array([0.75])
    """
    raise NotImplementedError("question explained")


def choose_k(eigenvalues: Array, fraction: float) -> int:
    """The fewest components that together explain at least `fraction` of the total variance.

    eigenvalues: (D,), as for explained_variance; 0 < fraction < 1. Returns a count from 1 to D.

    Exact: the fraction may be met exactly, so add no guard to the total.

    >>> choose_k(np.array([1.0, 3.0]), 0.9)
    2
    """
    raise NotImplementedError("question explained")


def best_factorisation(X: Array, K: int) -> tuple[Array, Array]:
    """Two thin matrices whose product Z W^T is nearest, in squared error, to the centred data.

    X: (N, D), not yet centred; 1 <= K <= min(N, D). Returns (Z, W), of shapes (N, K) and (D, K).
    Any pair with the best product is right.

    >>> Z, W = best_factorisation(np.array([[1.0], [5.0]]), 1)
    >>> Z @ W.T
    array([[-2.],
           [ 2.]])
    """
    raise NotImplementedError("question factorisation")


def fit_pca_wide(X: Array, K: int) -> tuple[Array, Array, Array]:
    """What fit_pca returns, for data so wide that no (D, D) matrix fits in memory.

    X: (N, D), with N < D; K is from 1 to the rank of the centred data, so every variance is positive.
    Returns (mean, U, variances), of shapes (D,), (D, K) and (K,), with the conventions of fit_pca.

    >>> mean, U, variances = fit_pca_wide(np.array([[1.0, 5.0, 0.0], [5.0, 5.0, 0.0]]), 1)
    >>> mean, np.abs(U).T.round(6), variances.round(6)
    (array([3., 5., 0.]), array([[1., 0., 0.]]), array([4.]))
    """
    raise NotImplementedError("question wide")


def held_out_errors(X_train: Array, X_test: Array, ks: list[int]) -> Array:
    """For each K in ks, how well K components fitted to X_train reconstruct X_test.

    X_train: (N, D); X_test: (M, D); ks: a non-empty list of counts from 0 to D, in any order.
    Returns (len(ks),), in the order of ks: the squared distance from a test point to its reconstruction,
    averaged over the M points. With K = 0, every reconstruction is the training mean.

    >>> held_out_errors(np.array([[-1.0, 0.0], [1.0, 0.0]]), np.array([[2.0, 3.0]]), [0, 1])
    array([13.,  9.])
    """
    raise NotImplementedError("question digits")


def turning_point(X: Array) -> Array:
    """A point which, added to X as one more row, turns the first component by at least 80 degrees.

    X: (N, D), with D >= 2 and distinct eigenvalues. Returns (D,). No point can do that from nearer to the
    mean of X than a certain distance, and this one may be at most 2% further than that.

    >>> np.shape(turning_point(np.array([[2.0, 0.0], [-2.0, 0.0], [0.0, 1.0], [0.0, -1.0]])))
    (2,)
    """
    raise NotImplementedError("question outlier")


def expose_shortcut() -> Array:
    """Data on which pca_tools.suspect_component is at least 80 degrees from the true first component.

    Returns (N, D), with 2 <= N <= 10, 2 <= D <= 5 and every entry from -100 to 100. The largest eigenvalue
    must be at least 0.01, and at least 1.5 times the second.

    >>> np.ndim(expose_shortcut())
    2
    """
    raise NotImplementedError("question stuck")


def best_for_denoising(eigenvalues: Array, noise_variance: float) -> tuple[int, float]:
    """How many components of noisy data to keep, and how far the result then is from the clean points.

    eigenvalues: (D,), those of the noisy data's covariance, in any order, each at least noise_variance.
    Returns (K, error): a count from 0 to D with the least expected squared distance between a reconstruction
    and its clean point, and that distance. If several counts tie, any is right.

    >>> len(best_for_denoising(np.array([9.0, 1.0]), 1.0))
    2
    """
    raise NotImplementedError("question noisy")


def denoise(X: Array) -> Array:
    """Your estimate of the clean rows behind an X drawn by pca_tools.noisy_problem. The method is yours.

    X: (100, 30). Returns (100, 30).

    >>> np.shape(denoise(np.random.default_rng(0).normal(size=(100, 30))))
    (100, 30)
    """
    raise NotImplementedError("question challenge")
