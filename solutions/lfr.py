"""Fairness and Learning Fair Representations.

Throughout, X holds a row for each of N people, t their targets and s their groups. Both t and s hold 0 or 1,
as integers or floats. Predictions y lie in [0, 1]: probabilities, or decisions of 0 and 1.
"""

import numpy as np
from numpy.typing import NDArray

# BEGIN SOLUTION
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax

# END SOLUTION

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
    # BEGIN SOLUTION
    return float(abs(y[s == 1].mean() - y[s == 0].mean()))
    # END SOLUTION


def error_gaps(y: Array, t: Array, s: Array) -> tuple[float, float, float]:
    """The gaps in (equal opportunity, equalised odds, subgroup accuracy) of the decisions y.

    y, t, s: (N,), all 0 or 1. Each group has people with each target.

    >>> y, t, s = np.array([1, 1, 0, 1]), np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1])
    >>> error_gaps(y, t, s)
    (0.0, 1.0, 0.5)
    """
    # BEGIN SOLUTION
    true_positive_gap = discrimination(y[t == 1], s[t == 1])
    false_positive_gap = discrimination(y[t == 0], s[t == 0])
    correct = (y == t).astype(float)
    return true_positive_gap, max(true_positive_gap, false_positive_gap), discrimination(correct, s)
    # END SOLUTION


def calibration_gaps(y: Array, t: Array, s: Array, bins: int) -> tuple[float, float]:
    """The (weak, strong) calibration gaps of the probabilities y.

    y, t, s: (N,). Bin b holds b / bins <= y < (b + 1) / bins, and the last bin also holds y = 1.
    Weak: the largest difference between the groups' means of t in a bin that holds both, or 0 if none does.
    Strong: the largest difference between the means of t and y in a non-empty cell (one group in one bin).

    >>> y, t, s = np.array([0.25, 0.25, 0.25, 1.0]), np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1])
    >>> calibration_gaps(y, t, s, bins=2)
    (0.5, 0.25)
    """
    # BEGIN SOLUTION
    bin_of = np.minimum(np.floor(y * bins), bins - 1)
    weak = strong = 0.0
    for b in range(bins):
        cells = [(bin_of == b) & (s == group) for group in (0, 1)]
        if all(cell.any() for cell in cells):
            weak = max(weak, discrimination(t[bin_of == b], s[bin_of == b]))
        for cell in filter(np.any, cells):
            strong = max(strong, float(abs(t[cell].mean() - y[cell].mean())))
    return weak, strong
    # END SOLUTION


def consistency(X: Array, y: Array, k: int) -> float:
    """One minus the mean distance between a prediction and the mean prediction of its k nearest neighbours.

    X: (N, D). y: (N,). 1 <= k < N. Distance is Euclidean, and tied neighbours may be taken in any order.
    A person is never their own neighbour, but someone else with the same features is.

    >>> print(consistency(np.array([[0.0], [1.0], [5.0], [6.0]]), np.array([1.0, 1.0, 0.0, 0.5]), k=1))
    0.75
    """
    # BEGIN SOLUTION
    distances = cdist(X, X)
    np.fill_diagonal(distances, np.inf)
    neighbours = np.argsort(distances, axis=1)[:, :k]
    return float(1 - np.abs(y - y[neighbours].mean(axis=1)).mean())
    # END SOLUTION


def logistic_loss(X: Array, t: Array, w: Array, lam: float) -> tuple[float, Array]:
    """The mean cross-entropy of y = sigmoid(X w), in nats, plus (lam / 2) |w|^2; and its gradient in w.

    X: (N, D). t: (N,). w: (D,). Returns a number and (D,). There is no separate intercept.
    Both must be accurate even when entries of X w are as large as +-1000.

    >>> loss, gradient = logistic_loss(np.array([[2.0]]), np.array([1]), np.array([0.0]), lam=0.0)
    >>> print(round(loss, 4), gradient)
    0.6931 [-1.]
    """
    # BEGIN SOLUTION
    z = X @ w
    loss = np.mean(np.logaddexp(0, z) - t * z) + lam / 2 * (w @ w)
    return float(loss), X.T @ (expit(z) - t) / len(X) + lam * w
    # END SOLUTION


def fit_logistic(X: Array, t: Array, lam: float) -> Array:
    """The w that minimises logistic_loss, by any method, to within 1e-4 of the least loss.

    X: (N, D). t: (N,). lam > 0. Returns (D,).

    >>> fit_logistic(np.ones((4, 1)), np.array([1, 1, 1, 0]), lam=1e-6).round(2)  # log 3
    array([1.1])
    """
    # BEGIN SOLUTION
    start = np.zeros(X.shape[1])
    return minimize(
        lambda w: logistic_loss(X, t, w, lam), start, jac=True, method="L-BFGS-B", options=PRECISE
    ).x
    # END SOLUTION


def memberships(X: Array, mu: Array, beta: float) -> Array:
    """R, with R[i, k] proportional to exp(-beta |x_i - mu_k|^2) and each row summing to 1.

    X: (N, D). mu: (K, D). Returns (N, K). It must be accurate even for a point far from every prototype.

    >>> memberships(np.array([[0.0], [0.5]]), np.array([[0.0], [1.0]]), beta=np.log(3))
    array([[0.75, 0.25],
           [0.5 , 0.5 ]])
    """
    # BEGIN SOLUTION
    return softmax(-beta * cdist(X, mu, "sqeuclidean"), axis=1)
    # END SOLUTION


def predict(R: Array, w: Array) -> Array:
    """The sigmoid head: y_i = sigmoid(w . r_i).

    R: (N, K). w: (K,). Returns (N,) probabilities.

    >>> predict(np.array([[1.0, 0.0], [0.5, 0.5]]), np.array([5.0, -2.0])).round(3)
    array([0.993, 0.818])
    """
    # BEGIN SOLUTION
    return expit(R @ w)
    # END SOLUTION


def predict_linear(R: Array, w: Array) -> Array:
    """The linear head: y_i = sum over k of r_ik sigmoid(w_k).

    R: (N, K). w: (K,). Returns (N,) probabilities.

    >>> predict_linear(np.array([[1.0, 0.0], [0.5, 0.5]]), np.array([5.0, -2.0])).round(3)
    array([0.993, 0.556])
    """
    # BEGIN SOLUTION
    return R @ expit(w)
    # END SOLUTION


def lfr_losses(X: Array, t: Array, s: Array, mu: Array, w: Array, beta: float) -> tuple[float, float, float]:
    """The (reconstruction, prediction, parity) losses, unweighted. Prediction uses the sigmoid head.

    X: (N, D). t, s: (N,). mu: (K, D). w: (K,). Neither group is empty.

    >>> X, t, s = np.array([[0.0], [1.0]]), np.array([0, 1]), np.array([0, 1])
    >>> np.round(lfr_losses(X, t, s, mu=X, w=np.zeros(2), beta=np.log(3)), 4)
    array([0.0625, 0.6931, 0.5   ])
    """
    # BEGIN SOLUTION
    R = memberships(X, mu, beta)
    reconstruction = np.sum((X - R @ mu) ** 2) / len(X)
    prediction, _ = logistic_loss(R, t, w, lam=0.0)
    parity = np.abs(R[s == 0].mean(axis=0) - R[s == 1].mean(axis=0)).mean()
    return float(reconstruction), prediction, float(parity)
    # END SOLUTION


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
    # BEGIN SOLUTION
    lambda_r, lambda_p, lambda_d = lambdas
    R = memberships(X, mu, beta)
    N, K = R.shape
    E = R @ mu - X
    residual = predict(R, w) - t
    c = np.where(s == 0, 1 / np.sum(s == 0), -1 / np.sum(s == 1))  # c @ R is the gap at each prototype

    # Back through the losses to R, through the softmax to its scores, and through the distances to mu.
    G = 2 * lambda_r / N * (E @ mu.T)
    G += lambda_p / N * np.outer(residual, w)
    G += lambda_d / K * np.outer(c, np.sign(c @ R))
    A = R * (G - np.sum(R * G, axis=1, keepdims=True))
    through_memberships = 2 * beta * (A.T @ X - A.sum(axis=0)[:, None] * mu)
    direct = 2 * lambda_r / N * (R.T @ E)
    return through_memberships + direct, lambda_p / N * (R.T @ residual)
    # END SOLUTION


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

    # BEGIN SOLUTION
    def total(flat: Array, w: Array) -> tuple[float, Array]:
        prototypes = flat.reshape(mu.shape)
        d_mu, _ = lfr_gradients(X, t, s, prototypes, w, beta, lambdas)
        return np.dot(lambdas, lfr_losses(X, t, s, prototypes, w, beta)), d_mu.ravel()

    def prediction(w: Array, R: Array) -> tuple[float, Array]:
        return logistic_loss(R, t, w, lam=0.0)

    lbfgs = {"jac": True, "method": "L-BFGS-B", "options": {"maxiter": STEPS}}
    for _ in range(ROUNDS):
        w = minimize(prediction, w, args=(memberships(X, mu, beta),), bounds=[(-W_MAX, W_MAX)], **lbfgs).x
        mu = minimize(total, mu.ravel(), args=(w,), **lbfgs).x.reshape(mu.shape)
    return mu, w
    # END SOLUTION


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
    # BEGIN SOLUTION
    X, t, s = validation
    results = []
    for lambdas in settings:
        fitted_mu, fitted_w = fit_lfr(*train, mu, w, beta, lambdas)
        decisions = (predict(memberships(X, fitted_mu, beta), fitted_w) >= 0.5).astype(float)
        results.append((fitted_mu, fitted_w, float(np.mean(decisions == t)), discrimination(decisions, s)))
    return results
    # END SOLUTION


def choose(accuracies: Array, discriminations: Array, limit: float) -> int:
    """The index of the most accurate model whose discrimination is at most limit.

    accuracies, discriminations: (M,). If no model meets the limit, choose the one that discriminates least.
    Any tied index will do.

    >>> choose(np.array([0.85, 0.75, 0.81]), np.array([0.2, 0.0, 0.02]), limit=0.02)
    2
    """
    # BEGIN SOLUTION
    allowed = discriminations <= limit
    if not allowed.any():
        return int(np.argmin(discriminations))
    return int(np.argmax(np.where(allowed, accuracies, -np.inf)))
    # END SOLUTION


def moment_twins(m: int) -> tuple[Array, Array]:
    """Reasoning: memberships whose first m moments agree between the groups, and yet give the group away.

    2 <= m <= 4. Returns (r, s), each (N,) with N <= 64: everyone's membership of the first of two prototypes,
    in [0, 1], and their group. People in different groups have memberships at least 0.05 apart.

    >>> r, s = moment_twins(2)
    >>> len(r) == len(s)
    True
    """
    # BEGIN SOLUTION
    # Toss m + 1 coins. The parity of the heads is independent of any m of them, and a power of at most m of
    # their number is a sum of terms that each involve at most m.
    heads = np.array([tosses.bit_count() for tosses in range(2 ** (m + 1))])
    return heads / (m + 1), heads % 2.0
    # END SOLUTION


def calibrated_yet_unequal() -> Data:
    """Reasoning: equal base rates and a strongly calibrated score, whose decisions are far from parity.

    Returns (y, t, s), each (N,) with N <= 200. The decisions must have a discrimination of at least 0.9.

    >>> y, t, s = calibrated_yet_unequal()
    >>> len(y) == len(t) == len(s)
    True
    """
    # BEGIN SOLUTION
    # Each group has 9 positives in 20. All of one score just under 1/2, and most of the other just reach it.
    y = np.repeat([0.45, 0.5, 0.0], [20, 18, 2])
    t = np.tile(np.repeat([1.0, 0.0], [9, 11]), 2)
    return y, t, np.repeat([0.0, 1.0], 20)
    # END SOLUTION


def price_of_parity(t: Array, s: Array, limit: float) -> float:
    """Reasoning: the highest expected accuracy of any decisions whose discrimination is at most limit.

    t, s: (N,). Neither group is empty. 0 <= limit <= 1. The classifier knows t and s, and may toss coins.

    >>> round(price_of_parity(np.array([0, 1]), np.array([0, 1]), 0.0), 6)
    0.5
    """
    # BEGIN SOLUTION
    # Start from y = t. An error moves a group's rate by 1 over its size, so make them in the smaller group.
    smaller = min(np.mean(s == 0), np.mean(s == 1))
    return float(1 - smaller * max(discrimination(t, s) - limit, 0))
    # END SOLUTION


def best_representation(X: Array, t: Array, s: Array, rng: np.random.Generator) -> tuple[Array, Array, float]:
    """The challenge: a model that predicts the target, and whose memberships hide the group from an auditor.

    X: (8000, D), people from Adult. t, s: (8000,). Returns (mu, w, beta), with 1 to 10 prototypes.

    >>> rng = np.random.default_rng(0)
    >>> mu, w, beta = best_representation(rng.normal(size=(99, 5)), *rng.integers(2, size=(2, 99)), rng)
    >>> np.shape(mu) == (len(w), 5)
    True
    """
    # BEGIN SOLUTION
    # With hard memberships, equal means are equal distributions. Two prototypes then make a linear
    # classifier, so fit that directly, with a penalty on a smoothed discrimination of its decisions.
    inputs = np.column_stack([X, np.ones(len(X))])
    c = np.where(s == 0, 1 / np.sum(s == 0), -1 / np.sum(s == 1))

    def objective(v: Array) -> tuple[float, Array]:
        loss, gradient = logistic_loss(inputs, t, v, 1e-3)
        said = expit(6 * (inputs @ v))
        gap = c @ said
        return loss + 20 * gap**2, gradient + 240 * gap * ((c * said * (1 - said)) @ inputs)

    v = minimize(objective, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 80}).x
    normal = v[:-1]
    on_the_border = -v[-1] * normal / (normal @ normal)
    return on_the_border + np.outer([-1, 1], normal), np.array([-1.0, 1.0]), 1e6
    # END SOLUTION
