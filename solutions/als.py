"""Recommenders and alternating least squares. README.md derives every formula.

There are N users, M items, K factors and T >= 1 observed ratings. These names mean the same throughout:

    users, items  (T,)    integers: rating t is by user users[t], of item items[t]
    ratings       (T,)    floats, which may be zero or negative
    U             (N, K)  a row of factors for each user
    Z             (M, K)  a row of factors for each item
    lam                   the weight of the ridge term, above 0

Ratings come in any order, and no pair is rated twice. Some users and items have no ratings at all.
No function may change its arguments.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Ints = NDArray[np.int64]
Model = tuple[float, Array, Array, Array, Array]  # mu, b (N,), c (M,), U (N, K), Z (M, K)

INITIAL_SCALE = 0.1  # the standard deviation of the random factors that a fit starts from


def predict(U: Array, Z: Array, users: Ints, items: Ints) -> Array:
    """The dot product of the user's factors and the item's, for each of T pairs. Returns (T,).

    >>> U, Z = np.array([[1.0, 2.0]]), np.array([[3.0, 0.0], [1.0, 2.0]])
    >>> predict(U, Z, np.array([0, 0]), np.array([1, 0]))
    array([5., 3.])
    """
    # BEGIN SOLUTION
    return (U[users] * Z[items]).sum(axis=1)
    # END SOLUTION


def rmse(U: Array, Z: Array, users: Ints, items: Ints, ratings: Array) -> float:
    """The root mean squared error of the predictions, over the T given ratings only.

    >>> rmse(np.ones((1, 1)), np.ones((3, 1)), np.array([0, 0]), np.array([0, 2]), np.array([2.0, 8.0]))
    5.0
    """
    # BEGIN SOLUTION
    return float(np.sqrt(np.mean((ratings - predict(U, Z, users, items)) ** 2)))
    # END SOLUTION


def loss(U: Array, Z: Array, users: Ints, items: Ints, ratings: Array, lam: float) -> float:
    """Half the sum of squared errors, plus lam / 2 times the sum of squares of all of U and Z.

    >>> loss(np.ones((1, 1)), np.ones((2, 1)), np.array([0]), np.array([0]), np.array([5.0]), 2.0)
    11.0
    """
    # BEGIN SOLUTION
    errors = ratings - predict(U, Z, users, items)
    return float(errors @ errors + lam * (np.sum(U**2) + np.sum(Z**2))) / 2
    # END SOLUTION


def gradient(U: Array, Z: Array, users: Ints, items: Ints, ratings: Array, lam: float) -> tuple[Array, Array]:
    """The gradient of the loss with respect to U and to Z. Returns arrays of shape (N, K) and (M, K).

    >>> gradient(np.array([[1.0]]), np.array([[2.0]]), np.array([0]), np.array([0]), np.array([5.0]), 1.0)
    (array([[-5.]]), array([[-1.]]))
    """
    # BEGIN SOLUTION
    errors = ratings - predict(U, Z, users, items)
    dU, dZ = lam * U, lam * Z
    np.subtract.at(dU, users, errors[:, None] * Z[items])
    np.subtract.at(dZ, items, errors[:, None] * U[users])
    return dU, dZ
    # END SOLUTION


def half_step(Z: Array, users: Ints, items: Ints, ratings: Array, n_users: int, lam: float) -> Array:
    """The U that minimises the loss while Z is held fixed.

    Returns (n_users, K). A user with no ratings gets a row of zeros.

    >>> half_step(np.array([[2.0]]), np.array([0]), np.array([0]), np.array([5.0]), 2, 1.0)
    array([[2.],
           [0.]])
    """
    # BEGIN SOLUTION
    M, K = Z.shape
    # Dense tables are quick at this size. With millions of users, make these two sparse.
    observed, R = np.zeros((n_users, M)), np.zeros((n_users, M))
    observed[users, items], R[users, items] = 1, ratings
    grams = np.tensordot(observed, np.einsum("jk,jl->jkl", Z, Z), axes=1)
    return np.linalg.solve(grams + lam * np.eye(K), (R @ Z)[..., None])[..., 0].astype(float)
    # END SOLUTION


def fit_als(
    U: Array, Z: Array, users: Ints, items: Ints, ratings: Array, lam: float, n_sweeps: int
) -> tuple[Array, Array, list[float]]:
    """Makes n_sweeps >= 1 sweeps from the given factors. A sweep is two half-steps, either half first.

    Returns (U, Z, losses), with n_sweeps + 1 losses: at the start, and after each sweep.

    >>> one, first = np.ones((1, 1)), np.array([0])
    >>> fit_als(one, one, first, first, np.array([2.0]), 1.0, 1)
    (array([[1.]]), array([[1.]]), [1.5, 1.5])
    """
    # BEGIN SOLUTION
    losses = [loss(U, Z, users, items, ratings, lam)]
    for _ in range(n_sweeps):
        U = half_step(Z, users, items, ratings, len(U), lam)
        Z = half_step(U, items, users, ratings, len(Z), lam)
        losses.append(loss(U, Z, users, items, ratings, lam))
    return U, Z, losses
    # END SOLUTION


def sgd_epoch(
    U: Array, Z: Array, users: Ints, items: Ints, ratings: Array, lam: float, step: float
) -> tuple[Array, Array]:
    """New factors (U, Z) after one gradient step on each rating, in the order given.

    A step moves the user's row and the item's row together, both from their values before it.
    Each row's ridge term is shared equally among that row's ratings.

    >>> U, Z = np.array([[1.0]]), np.array([[2.0]])
    >>> sgd_epoch(U, Z, np.array([0]), np.array([0]), np.array([5.0]), 1.0, 0.1)
    (array([[1.5]]), array([[2.1]]))
    """
    # BEGIN SOLUTION
    U, Z = U.copy(), Z.copy()
    n, m = np.bincount(users), np.bincount(items)
    for i, j, rating in zip(users, items, ratings):
        u, z = U[i], Z[j]
        error = rating - u @ z
        U[i], Z[j] = u + step * (error * z - lam / n[i] * u), z + step * (error * u - lam / m[j] * z)
    return U, Z
    # END SOLUTION


def fit_biases(
    users: Ints, items: Ints, ratings: Array, n_users: int, n_items: int, lam: float, n_sweeps: int
) -> tuple[float, Array, Array]:
    """The mean rating, and the biases after n_sweeps >= 1 sweeps from zeros, either half first.

    Returns (mu, b, c), with b of shape (n_users,) and c of shape (n_items,).

    >>> fit_biases(np.array([0, 1]), np.array([0, 0]), np.array([5.0, 1.0]), 3, 1, 1.0, 1)
    (3.0, array([ 1., -1.,  0.]), array([0.]))
    """
    # BEGIN SOLUTION
    mu, c = float(ratings.mean()), np.zeros(n_items)
    n, m = np.bincount(users, minlength=n_users), np.bincount(items, minlength=n_items)
    for _ in range(n_sweeps):
        b = np.bincount(users, ratings - mu - c[items], n_users) / (n + lam)
        c = np.bincount(items, ratings - mu - b[users], n_items) / (m + lam)
    return mu, b, c
    # END SOLUTION


def predict_ratings(model: Model, users: Ints, items: Ints) -> Array:
    """The full model's prediction for each of T pairs, neither rounded nor clipped. Returns (T,).

    >>> model = (3.0, np.array([0.5]), np.array([-1.0]), np.array([[2.0]]), np.array([[1.5]]))
    >>> predict_ratings(model, np.array([0]), np.array([0]))
    array([5.5])
    """
    # BEGIN SOLUTION
    mu, b, c, U, Z = model
    return mu + b[users] + c[items] + predict(U, Z, users, items)
    # END SOLUTION


def top_n(model: Model, user: int, rated: Ints, n: int) -> Ints:
    """The n >= 1 items outside `rated` with the highest predictions for this user, best first.

    rated: the items that the user has rated, in any order, perhaps none but never all. If fewer than
    n items are left, returns all of those. Tied items may come in any order.

    >>> model = (3.0, np.zeros(1), np.array([0.1, 0.9, -0.5, 0.4]), np.zeros((1, 1)), np.zeros((4, 1)))
    >>> top_n(model, 0, np.array([1]), 2)
    array([3, 0])
    """
    # BEGIN SOLUTION
    _, _, c, _, _ = model
    unseen = np.setdiff1d(np.arange(len(c)), rated)
    scores = predict_ratings(model, np.full_like(unseen, user), unseen)
    return unseen[np.argsort(-scores)[:n]]
    # END SOLUTION


def fit_recommender(
    users: Ints,
    items: Ints,
    ratings: Array,
    n_users: int,
    n_items: int,
    K: int,
    lam: float,
    lam_bias: float,
    n_sweeps: int,
    rng: np.random.Generator,
) -> Model:
    """Fits biases with lam_bias, then K >= 1 factors with lam to what the biases leave unexplained.

    Each stage makes n_sweeps >= 1 sweeps. The factors start as independent normal draws with mean 0 and
    standard deviation INITIAL_SCALE. Returns (mu, b, c, U, Z).

    >>> users, items, ratings = np.array([0, 1]), np.array([0, 0]), np.array([5.0, 1.0])
    >>> rng = np.random.default_rng(0)
    >>> mu, b, c, U, Z = fit_recommender(users, items, ratings, 2, 1, 3, 1.0, 1.0, 5, rng)
    >>> mu, b, U.shape, Z.shape
    (3.0, array([ 1., -1.]), (2, 3), (1, 3))
    """
    # BEGIN SOLUTION
    mu, b, c = fit_biases(users, items, ratings, n_users, n_items, lam_bias, n_sweeps)
    residuals = ratings - mu - b[users] - c[items]
    U, Z = (rng.normal(scale=INITIAL_SCALE, size=(rows, K)) for rows in (n_users, n_items))
    U, Z, _ = fit_als(U, Z, users, items, residuals, lam, n_sweeps)
    return mu, b, c, U, Z
    # END SOLUTION
