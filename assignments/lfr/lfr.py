"""Fairness and Learning Fair Representations.

Throughout, X holds a row for each of N people, t their targets and s their groups. Both t and s hold 0 or 1,
as integers or floats. Predictions y lie in [0, 1]: probabilities, or decisions of 0 and 1.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Data = tuple[Array, Array, Array]  # X, t, s
Lambdas = tuple[float, float, float]  # the weights of reconstruction, prediction and parity

W_MAX = 5.0  # fit_lfr keeps every weight in [-W_MAX, W_MAX]
# Suggested effort for fit_lfr: the rounds of alternation, and the optimiser's iterations in each half.
ROUNDS = 4
STEPS = 40
# A suggested stopping rule for fit_logistic, as the options of minimize(..., method="L-BFGS-B").
PRECISE = {"gtol": 1e-7, "ftol": 0.0}


def discrimination(y: Array, s: Array) -> float:
    """The demographic parity gap: the absolute difference between the two groups' means of y.

    y, s: (N,). Neither group is empty. y is used as it is, with no threshold.

    >>> print(discrimination(np.array([1.0, 0.5, 0.25]), np.array([0, 0, 1])))
    0.5
    """
    raise NotImplementedError("question groups")


def error_gaps(y: Array, t: Array, s: Array) -> tuple[float, float, float]:
    """The gaps in (equal opportunity, equalised odds, subgroup accuracy) of the decisions y.

    y, t, s: (N,), all 0 or 1. Each group has people with each target.

    >>> y, t, s = np.array([1, 1, 0, 1]), np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1])
    >>> error_gaps(y, t, s)
    (0.0, 1.0, 0.5)
    """
    raise NotImplementedError("question groups")


def calibration_gaps(y: Array, t: Array, s: Array, bins: int) -> tuple[float, float]:
    """The (weak, strong) calibration gaps of the probabilities y.

    y, t, s: (N,). Bin b holds b / bins <= y < (b + 1) / bins, and the last bin also holds y = 1.
    Weak: the largest difference between the groups' means of t in a bin that holds both, or 0 if none does.
    Strong: the largest difference between the means of t and y in a non-empty cell (one group in one bin).

    >>> y, t, s = np.array([0.25, 0.25, 0.25, 1.0]), np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1])
    >>> calibration_gaps(y, t, s, bins=2)
    (0.5, 0.25)
    """
    raise NotImplementedError("question calibration")


def consistency(X: Array, y: Array, k: int) -> float:
    """One minus the mean distance between a prediction and the mean prediction of its k nearest neighbours.

    X: (N, D). y: (N,). 1 <= k < N. Distance is Euclidean, and tied neighbours may be taken in any order.
    A person is never their own neighbour, but someone else with the same features is.

    >>> print(consistency(np.array([[0.0], [1.0], [5.0], [6.0]]), np.array([1.0, 1.0, 0.0, 0.5]), k=1))
    0.75
    """
    raise NotImplementedError("question consistency")


def logistic_loss(X: Array, t: Array, w: Array, lam: float) -> tuple[float, Array]:
    """The mean cross-entropy of y = sigmoid(X w), in nats, plus (lam / 2) |w|^2; and its gradient in w.

    X: (N, D). t: (N,). w: (D,). Returns a number and (D,). There is no separate intercept.
    Both must be accurate even when entries of X w are as large as +-1000.

    >>> loss, gradient = logistic_loss(np.array([[2.0]]), np.array([1]), np.array([0.0]), lam=0.0)
    >>> print(round(loss, 4), gradient)
    0.6931 [-1.]
    """
    raise NotImplementedError("question logistic")


def fit_logistic(X: Array, t: Array, lam: float) -> Array:
    """The w that minimises logistic_loss, by any method, to within 1e-4 of the least loss.

    X: (N, D). t: (N,). lam > 0. Returns (D,).

    >>> fit_logistic(np.ones((4, 1)), np.array([1, 1, 1, 0]), lam=1e-6).round(2)  # log 3
    array([1.1])
    """
    raise NotImplementedError("question logistic")


def memberships(X: Array, mu: Array, beta: float) -> Array:
    """R, with R[i, k] proportional to exp(-beta |x_i - mu_k|^2) and each row summing to 1.

    X: (N, D). mu: (K, D). Returns (N, K). It must be accurate even for a point far from every prototype.

    >>> memberships(np.array([[0.0], [0.5]]), np.array([[0.0], [1.0]]), beta=np.log(3))
    array([[0.75, 0.25],
           [0.5 , 0.5 ]])
    """
    raise NotImplementedError("question representation")


def predict(R: Array, w: Array) -> Array:
    """The sigmoid head: y_i = sigmoid(w . r_i).

    R: (N, K). w: (K,). Returns (N,) probabilities.

    >>> predict(np.array([[1.0, 0.0], [0.5, 0.5]]), np.array([5.0, -2.0])).round(3)
    array([0.993, 0.818])
    """
    raise NotImplementedError("question representation")


def predict_linear(R: Array, w: Array) -> Array:
    """The linear head: y_i = sum over k of r_ik sigmoid(w_k).

    R: (N, K). w: (K,). Returns (N,) probabilities.

    >>> predict_linear(np.array([[1.0, 0.0], [0.5, 0.5]]), np.array([5.0, -2.0])).round(3)
    array([0.993, 0.556])
    """
    raise NotImplementedError("question representation")


def lfr_losses(X: Array, t: Array, s: Array, mu: Array, w: Array, beta: float) -> tuple[float, float, float]:
    """The (reconstruction, prediction, parity) losses, unweighted. Prediction uses the sigmoid head.

    X: (N, D). t, s: (N,). mu: (K, D). w: (K,). Neither group is empty.

    >>> X, t, s = np.array([[0.0], [1.0]]), np.array([0, 1]), np.array([0, 1])
    >>> np.round(lfr_losses(X, t, s, mu=X, w=np.zeros(2), beta=np.log(3)), 4)
    array([0.0625, 0.6931, 0.5   ])
    """
    raise NotImplementedError("question losses")


def lfr_gradients(
    X: Array, t: Array, s: Array, mu: Array, w: Array, beta: float, lambdas: Lambdas
) -> tuple[Array, Array]:
    """The gradients in mu and in w of the total loss: lfr_losses weighted by lambdas.

    Returns (K, D) and (K,). Where a gap d_k is exactly 0, any slope in [-1, 1] will do for |d_k|.

    >>> X, t, s = np.array([[0.0], [1.0]]), np.array([0, 1]), np.array([0, 1])
    >>> d_mu, d_w = lfr_gradients(X, t, s, mu=X, w=np.zeros(2), beta=np.log(3), lambdas=(0.0, 1.0, 1.0))
    >>> print(d_mu.round(3).tolist(), d_w)
    [[-0.412], [0.412]] [ 0.125 -0.125]
    """
    raise NotImplementedError("question gradients")


def fit_lfr(
    X: Array, t: Array, s: Array, mu: Array, w: Array, beta: float, lambdas: Lambdas
) -> tuple[Array, Array]:
    """The (mu, w) found by minimising the total loss from the given start, over mu and w in turn.

    Returns (K, D) and (K,), with every weight in [-W_MAX, W_MAX], and leaves its arguments unchanged.
    The handout says how low the loss must get.

    >>> X, t, s = np.array([[0.0], [4.0]]), np.array([0, 1]), np.array([0, 1])
    >>> mu, w = fit_lfr(X, t, s, np.array([[1.0], [3.0]]), np.zeros(2), beta=1.0, lambdas=(1.0, 1.0, 0.0))
    >>> print(abs(mu).round(1).tolist(), np.sign(w))
    [[0.0], [4.0]] [-1.  1.]
    """

    raise NotImplementedError("question fit")


def trade_off(
    train: Data, validation: Data, mu: Array, w: Array, beta: float, settings: list[Lambdas]
) -> list[tuple[Array, Array, float, float]]:
    """For each lambdas in settings, in order: (fitted mu, fitted w, accuracy, discrimination).

    Every fit uses train, and starts from the given mu and w. Both figures are measured on validation, from
    the sigmoid head's decisions: 1 where y >= 1/2, and otherwise 0.

    >>> data = np.array([[0.0], [4.0]]), np.array([0, 1]), np.array([0, 1])
    >>> trade_off(data, data, np.array([[1.0], [3.0]]), np.zeros(2), 1.0, [(1.0, 1.0, 0.0)])[0][2:]
    (1.0, 1.0)
    """
    raise NotImplementedError("question tradeoff")


def choose(accuracies: Array, discriminations: Array, limit: float) -> int:
    """The index of the most accurate model whose discrimination is at most limit.

    accuracies, discriminations: (M,). If no model meets the limit, choose the one that discriminates least.
    Any tied index will do.

    >>> choose(np.array([0.85, 0.75, 0.81]), np.array([0.2, 0.0, 0.02]), limit=0.02)
    2
    """
    raise NotImplementedError("question tradeoff")


def moment_twins(m: int) -> tuple[Array, Array]:
    """Reasoning: memberships whose first m moments agree between the groups, and yet give the group away.

    2 <= m <= 4. Returns (r, s), each (N,) with N <= 64: everyone's membership of the first of two prototypes,
    in [0, 1], and their group. People in different groups have memberships at least 0.05 apart.

    >>> r, s = moment_twins(2)
    >>> len(r) == len(s)
    True
    """
    raise NotImplementedError("question twins")


def calibrated_yet_unequal() -> Data:
    """Reasoning: equal base rates and a strongly calibrated score, whose decisions are far from parity.

    Returns (y, t, s), each (N,) with N <= 200. The decisions must have a discrimination of at least 0.9.

    >>> y, t, s = calibrated_yet_unequal()
    >>> len(y) == len(t) == len(s)
    True
    """
    raise NotImplementedError("question unequal")


def price_of_parity(t: Array, s: Array, limit: float) -> float:
    """Reasoning: the highest expected accuracy of any decisions whose discrimination is at most limit.

    t, s: (N,). Neither group is empty. 0 <= limit <= 1. The classifier knows t and s, and may toss coins.

    >>> round(price_of_parity(np.array([0, 1]), np.array([0, 1]), 0.0), 6)
    0.5
    """
    raise NotImplementedError("question price")


def best_representation(X: Array, t: Array, s: Array, rng: np.random.Generator) -> tuple[Array, Array, float]:
    """The challenge: a model that predicts the target, and whose memberships hide the group from an auditor.

    X: (8000, D), people from Adult. t, s: (8000,). Returns (mu, w, beta), with 1 to 10 prototypes.

    >>> rng = np.random.default_rng(0)
    >>> mu, w, beta = best_representation(rng.normal(size=(99, 5)), *rng.integers(2, size=(2, 99)), rng)
    >>> np.shape(mu) == (len(w), 5)
    True
    """
    raise NotImplementedError("question challenge")
