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

# BEGIN SOLUTION
from scipy.optimize import minimize

# END SOLUTION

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


def bad_start() -> tuple[Ints, Ints, Array, Array]:
    """Reasoning: ratings, and item factors from which ALS with K = 1 and lam = 1 ends in a poor minimum.

    Returns (users, items, ratings, Z). Users and items are numbered below 8, and ratings lie in [1, 5].
    Z has shape (M, 1), with a row for every item up to the last one rated, and entries in [-5, 5].

    >>> users, items, ratings, Z = bad_start()
    >>> np.shape(Z)[1]
    1
    """
    # BEGIN SOLUTION
    # Two cliques, each fitted as well by (u, z) as by (-u, -z). With opposite signs the one rating that links
    # them is badly wrong, and to change sign a clique would have to pass through 0.
    pairs = [(i, j) for i in range(6) for j in range(6) if i // 3 == j // 3] + [(0, 3)]
    users, items = np.array(pairs).T
    return users, items, np.full(len(pairs), 5.0), np.repeat([[2.0], [-2.0]], 3, axis=0)
    # END SOLUTION


def vanishing_ridge(users: Ints, items: Ints, ratings: Array, n_users: int, n_items: int) -> float:
    """Reasoning: the lam above which ALS shrinks all factors to 0, and below which it does not.

    The start is random and the sweeps go on for ever. The answer must be right to one part in 10,000.

    >>> round(vanishing_ridge(np.array([0]), np.array([0]), np.array([-3.0]), 1, 1), 3)
    3.0
    """
    # BEGIN SOLUTION
    # Near 0 the Gram matrices vanish beside lam, so a sweep is Z <- R^T R Z / lam^2, with 0 in R's gaps.
    table = np.zeros((n_users, n_items))
    table[users, items] = ratings
    return float(np.linalg.norm(table, 2))
    # END SOLUTION


def misleading_means() -> tuple[Ints, Ints, Array]:
    """Reasoning: ratings in which item 0 has the higher mean, but item 1 has the higher bias.

    Returns (users, items, ratings). Users and items are numbered below 12, and ratings lie in [1, 5].
    Items 0 and 1 have equally many ratings. The handout gives the margins.

    >>> users, items, ratings = misleading_means()
    >>> list(items).count(0) == list(items).count(1)
    True
    """
    # BEGIN SOLUTION
    # Three generous users like item 0 less than all else, and three harsh ones like item 1 best.
    rows = []
    for user in range(3):
        rows += [(user, 0, 3)] + [(user, item, 5) for item in range(2, 8)]
        rows += [(user + 3, 1, 2)] + [(user + 3, item, 1) for item in range(2, 8)]
    users, items, ratings = np.array(rows).T
    return users, items, ratings.astype(float)
    # END SOLUTION


def best_table(
    users: Ints, items: Ints, ratings: Array, n_users: int, n_items: int, rng: np.random.Generator
) -> Array:
    """The challenge: predictions of what each user would give to the items that they did not choose to see.

    The ratings are drawn by `als_challenge.draw_problem`. Returns (n_users, n_items). Entries for the
    pairs that were rated must be finite, but are not judged.

    >>> best_table(np.array([0]), np.array([0]), np.array([4.0]), 200, 100, np.random.default_rng(0)).shape
    (200, 100)
    """
    # BEGIN SOLUTION
    # The MAP fit of the whole story: taste explains who watched what, as well as the ratings.
    watched, stars = np.zeros((2, n_users, n_items))
    watched[users, items], stars[users, items] = 1, ratings
    sizes = [3 * n_users, 3 * n_items, n_users, n_items, n_items]
    precisions = np.repeat([1, 4.7, 11, 11, 4], sizes)

    def unpack(flat: Array) -> tuple[Array, Array, Array, Array]:
        U, Z, b, c, fame = np.split(flat, np.cumsum(sizes)[:-1])
        return U.reshape(-1, 3), Z.reshape(-1, 3), 3 + b[:, None] + c, fame - 2.8

    def objective(flat: Array) -> tuple[float, Array]:
        U, Z, biases, fame = unpack(flat)
        taste = U @ Z.T
        errors = watched * (biases + taste - stars)
        log_odds = np.clip(2 * taste + fame, -50, 50)
        odds = np.exp(log_odds)
        surprise = odds / (1 + odds) - watched
        value = np.sum(2 * errors**2 + np.log1p(odds) - watched * log_odds) + precisions @ flat**2 / 2
        G = 4 * errors + 2 * surprise
        slopes = [G @ Z, G.T @ U, 4 * errors.sum(axis=1), 4 * errors.sum(axis=0), surprise.sum(axis=0)]
        return value, np.concatenate(slopes, axis=None) + precisions * flat

    start = rng.normal(0, INITIAL_SCALE, len(precisions))
    U, Z, biases, _ = unpack(
        minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 50}).x
    )
    return biases + U @ Z.T
    # END SOLUTION
