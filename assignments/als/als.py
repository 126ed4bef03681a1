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
    raise NotImplementedError("question predictions")


def rmse(U: Array, Z: Array, users: Ints, items: Ints, ratings: Array) -> float:
    """The root mean squared error of the predictions, over the T given ratings only.

    >>> rmse(np.ones((1, 1)), np.ones((3, 1)), np.array([0, 0]), np.array([0, 2]), np.array([2.0, 8.0]))
    5.0
    """
    raise NotImplementedError("question predictions")


def loss(U: Array, Z: Array, users: Ints, items: Ints, ratings: Array, lam: float) -> float:
    """Half the sum of squared errors, plus lam / 2 times the sum of squares of all of U and Z.

    >>> loss(np.ones((1, 1)), np.ones((2, 1)), np.array([0]), np.array([0]), np.array([5.0]), 2.0)
    11.0
    """
    raise NotImplementedError("question loss")


def gradient(U: Array, Z: Array, users: Ints, items: Ints, ratings: Array, lam: float) -> tuple[Array, Array]:
    """The gradient of the loss with respect to U and to Z. Returns arrays of shape (N, K) and (M, K).

    >>> gradient(np.array([[1.0]]), np.array([[2.0]]), np.array([0]), np.array([0]), np.array([5.0]), 1.0)
    (array([[-5.]]), array([[-1.]]))
    """
    raise NotImplementedError("question gradient")


def half_step(Z: Array, users: Ints, items: Ints, ratings: Array, n_users: int, lam: float) -> Array:
    """The U that minimises the loss while Z is held fixed.

    Returns (n_users, K). A user with no ratings gets a row of zeros.

    >>> half_step(np.array([[2.0]]), np.array([0]), np.array([0]), np.array([5.0]), 2, 1.0)
    array([[2.],
           [0.]])
    """
    raise NotImplementedError("question half_step")


def fit_als(
    U: Array, Z: Array, users: Ints, items: Ints, ratings: Array, lam: float, n_sweeps: int
) -> tuple[Array, Array, list[float]]:
    """Makes n_sweeps >= 1 sweeps from the given factors. A sweep is two half-steps, either half first.

    Returns (U, Z, losses), with n_sweeps + 1 losses: at the start, and after each sweep.

    >>> one, first = np.ones((1, 1)), np.array([0])
    >>> fit_als(one, one, first, first, np.array([2.0]), 1.0, 1)
    (array([[1.]]), array([[1.]]), [1.5, 1.5])
    """
    raise NotImplementedError("question alternating")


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
    raise NotImplementedError("question sgd")


def fit_biases(
    users: Ints, items: Ints, ratings: Array, n_users: int, n_items: int, lam: float, n_sweeps: int
) -> tuple[float, Array, Array]:
    """The mean rating, and the biases after n_sweeps >= 1 sweeps from zeros, either half first.

    Returns (mu, b, c), with b of shape (n_users,) and c of shape (n_items,).

    >>> fit_biases(np.array([0, 1]), np.array([0, 0]), np.array([5.0, 1.0]), 3, 1, 1.0, 1)
    (3.0, array([ 1., -1.,  0.]), array([0.]))
    """
    raise NotImplementedError("question biases")


def predict_ratings(model: Model, users: Ints, items: Ints) -> Array:
    """The full model's prediction for each of T pairs, neither rounded nor clipped. Returns (T,).

    >>> model = (3.0, np.array([0.5]), np.array([-1.0]), np.array([[2.0]]), np.array([[1.5]]))
    >>> predict_ratings(model, np.array([0]), np.array([0]))
    array([5.5])
    """
    raise NotImplementedError("question recommending")


def top_n(model: Model, user: int, rated: Ints, n: int) -> Ints:
    """The n >= 1 items outside `rated` with the highest predictions for this user, best first.

    rated: the items that the user has rated, in any order, perhaps none but never all. If fewer than
    n items are left, returns all of those. Tied items may come in any order.

    >>> model = (3.0, np.zeros(1), np.array([0.1, 0.9, -0.5, 0.4]), np.zeros((1, 1)), np.zeros((4, 1)))
    >>> top_n(model, 0, np.array([1]), 2)
    array([3, 0])
    """
    raise NotImplementedError("question recommending")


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
    raise NotImplementedError("question movielens")


def bad_start() -> tuple[Ints, Ints, Array, Array]:
    """Reasoning: ratings, and item factors from which ALS with K = 1 and lam = 1 ends in a poor minimum.

    Returns (users, items, ratings, Z). Users and items are numbered below 8, and ratings lie in [1, 5].
    Z has shape (M, 1), with a row for every item up to the last one rated, and entries in [-5, 5].

    >>> users, items, ratings, Z = bad_start()
    >>> np.shape(Z)[1]
    1
    """
    raise NotImplementedError("question stuck")


def vanishing_ridge(users: Ints, items: Ints, ratings: Array, n_users: int, n_items: int) -> float:
    """Reasoning: the lam above which ALS shrinks all factors to 0, and below which it does not.

    The start is random and the sweeps go on for ever. The answer must be right to one part in 10,000.

    >>> round(vanishing_ridge(np.array([0]), np.array([0]), np.array([-3.0]), 1, 1), 3)
    3.0
    """
    raise NotImplementedError("question vanishing")


def misleading_means() -> tuple[Ints, Ints, Array]:
    """Reasoning: ratings in which item 0 has the higher mean, but item 1 has the higher bias.

    Returns (users, items, ratings). Users and items are numbered below 12, and ratings lie in [1, 5].
    Items 0 and 1 have equally many ratings. The handout gives the margins.

    >>> users, items, ratings = misleading_means()
    >>> list(items).count(0) == list(items).count(1)
    True
    """
    raise NotImplementedError("question means")


def best_table(
    users: Ints, items: Ints, ratings: Array, n_users: int, n_items: int, rng: np.random.Generator
) -> Array:
    """The challenge: predictions of what each user would give to the items that they did not choose to see.

    The ratings are drawn by `als_challenge.draw_problem`. Returns (n_users, n_items). Entries for the
    pairs that were rated must be finite, but are not judged.

    >>> best_table(np.array([0]), np.array([0]), np.array([4.0]), 200, 100, np.random.default_rng(0)).shape
    (200, 100)
    """
    raise NotImplementedError("question challenge")
