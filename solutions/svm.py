"""Support vector machines.

Points are the rows of X, and every label in y is -1.0 or +1.0. Array arguments are float arrays, and no
function may change them. C is positive and finite. K is always a matrix of kernel values, with no labels
multiplied in.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def predict(scores: Array) -> Array:
    """The label, -1 or +1, that each score predicts. A score of exactly 0 predicts +1.

    scores: (N,). Returns (N,).

    >>> predict(np.array([-0.5, 3.0]))
    array([-1.,  1.])
    """
    # BEGIN SOLUTION
    return np.where(scores >= 0, 1.0, -1.0)
    # END SOLUTION


def zero_one_losses(scores: Array, y: Array) -> Array:
    """For each point, 1 if its score predicts the wrong label, and otherwise 0.

    scores, y: (N,). Returns (N,), of floats, integers or booleans.

    >>> zero_one_losses(np.array([-0.5, 3.0]), np.array([1.0, 1.0]))
    array([1., 0.])
    """
    # BEGIN SOLUTION
    return (predict(scores) != y).astype(float)
    # END SOLUTION


def hinge_losses(scores: Array, y: Array) -> Array:
    """The hinge loss of each point.

    scores, y: (N,). Returns (N,).

    >>> hinge_losses(np.array([-0.5, 3.0]), np.array([1.0, 1.0]))
    array([1.5, 0. ])
    """
    # BEGIN SOLUTION
    return np.maximum(0, 1 - y * scores)
    # END SOLUTION


def algebraic_margin(X: Array, y: Array, w: Array, b: float) -> float:
    """The smallest algebraic margin of any point. It is negative if a point is on the wrong side.

    X: (N, D); y: (N,); w: (D,).

    >>> algebraic_margin(np.array([[0.0], [5.0]]), np.array([-1.0, 1.0]), np.array([2.0]), -4.0)
    4.0
    """
    # BEGIN SOLUTION
    return float(np.min(y * (X @ w + b)))
    # END SOLUTION


def geometric_margin(X: Array, y: Array, w: Array, b: float) -> float:
    """The smallest signed distance from a point to the boundary, which is negative on the wrong side.

    X: (N, D); y: (N,); w: (D,), not zero.

    >>> geometric_margin(np.array([[0.0], [5.0]]), np.array([-1.0, 1.0]), np.array([2.0]), -4.0)
    2.0
    """
    # BEGIN SOLUTION
    return algebraic_margin(X, y, w, b) / float(np.linalg.norm(w))
    # END SOLUTION


def canonical(X: Array, y: Array, w: Array, b: float) -> tuple[Array, float]:
    """The same classifier, rescaled so that its algebraic margin is exactly 1.

    X: (N, D); y: (N,); w: (D,). The algebraic margin of (w, b) is positive. Returns the new (w, b).

    >>> canonical(np.array([[0.0], [5.0]]), np.array([-1.0, 1.0]), np.array([2.0]), -4.0)
    (array([0.5]), -1.0)
    """
    # BEGIN SOLUTION
    margin = algebraic_margin(X, y, w, b)
    return w / margin, b / margin
    # END SOLUTION


def primal_objective(X: Array, y: Array, w: Array, b: float, C: float) -> float:
    """P(w, b): the soft-margin objective, with every slack as small as it can be.

    X: (N, D); y: (N,); w: (D,).

    >>> primal_objective(np.array([[0.0], [5.0]]), np.array([-1.0, 1.0]), np.array([2.0]), 0.0, 3.0)
    5.0
    """
    # BEGIN SOLUTION
    return float(w @ w / 2 + C * np.sum(hinge_losses(X @ w + b, y)))
    # END SOLUTION


def hinge_objective(X: Array, y: Array, w: Array, b: float, lam: float) -> float:
    """H(w, b): the total hinge loss plus the penalty on w, whose weight is lambda.

    X: (N, D); y: (N,); w: (D,); lam > 0.

    >>> hinge_objective(np.array([[0.0], [5.0]]), np.array([-1.0, 1.0]), np.array([2.0]), 0.0, 3.0)
    7.0
    """
    # BEGIN SOLUTION
    return lam * primal_objective(X, y, w, b, 1 / lam)
    # END SOLUTION


def subgradient(X: Array, y: Array, w: Array, b: float, C: float) -> tuple[Array, float]:
    """A subgradient of P at (w, b). Where a margin is exactly 1 there are many, and any is right.

    X: (N, D); y: (N,); w: (D,). Returns (g_w, g_b): an array of shape (D,) and a number.

    >>> subgradient(np.array([[0.0], [5.0]]), np.array([-1.0, 1.0]), np.array([2.0]), 0.0, 3.0)
    (array([2.]), 3.0)
    """
    # BEGIN SOLUTION
    pull = C * y * (y * (X @ w + b) < 1)
    return w - pull @ X, float(-pull.sum())
    # END SOLUTION


def fit_primal(X: Array, y: Array, C: float) -> tuple[Array, float]:
    """A (w, b) that nearly minimises P: at most 2% above the minimum, on the small problems of the checks.

    X: (N, D), not centred; y: (N,), with both labels present. Returns an array of shape (D,) and a number.

    >>> w, b = fit_primal(np.array([[1.0], [3.0]]), np.array([-1.0, 1.0]), 1.0)
    >>> w.round(), round(b)
    (array([1.]), -2)
    """
    # BEGIN SOLUTION
    mean = X.mean(axis=0)
    centred = X - mean
    w, b = np.zeros_like(mean), 0.0
    for t in range(1, 2001):
        g_w, g_b = subgradient(centred, y, w, b, C)
        w, b = w - g_w / t, b - g_b / t
    return w, float(b - w @ mean)
    # END SOLUTION


def linear_kernel(A: Array, B: Array) -> Array:
    """The inner product of each row of A with each row of B.

    A: (M, D); B: (N, D). Returns (M, N).

    >>> linear_kernel(np.array([[1.0, 2.0]]), np.array([[1.0, 2.0], [1.0, 0.0]]))
    array([[5., 1.]])
    """
    # BEGIN SOLUTION
    return A @ B.T
    # END SOLUTION


def polynomial_kernel(A: Array, B: Array, degree: int, c: float) -> Array:
    """The polynomial kernel, with the constant c, between each row of A and each row of B.

    A: (M, D); B: (N, D); degree >= 1; c >= 0. Returns (M, N).

    >>> polynomial_kernel(np.array([[1.0, 2.0]]), np.array([[1.0, 2.0], [1.0, 0.0]]), 2, 1.0)
    array([[36.,  4.]])
    """
    # BEGIN SOLUTION
    return (linear_kernel(A, B) + c) ** degree
    # END SOLUTION


def rbf_kernel(A: Array, B: Array, gamma: float) -> Array:
    """The RBF kernel between each row of A and each row of B. gamma multiplies the squared distance.

    A: (M, D); B: (N, D); gamma > 0. Returns (M, N).

    >>> rbf_kernel(np.array([[1.0, 2.0]]), np.array([[1.0, 2.0], [1.0, 0.0]]), 0.25).round(3)
    array([[1.   , 0.368]])
    """
    # BEGIN SOLUTION
    squared_distances = np.sum((A[:, None] - B) ** 2, axis=2)
    return np.exp(-gamma * squared_distances)
    # END SOLUTION


def dual_objective(K: Array, y: Array, alpha: Array) -> float:
    """G(alpha): the dual objective, which the dual problem maximises.

    K: (N, N); y, alpha: (N,).

    >>> dual_objective(np.eye(2), np.array([-1.0, 1.0]), np.array([0.5, 0.5]))
    0.75
    """
    # BEGIN SOLUTION
    beta = y * alpha
    return float(alpha.sum() - beta @ K @ beta / 2)
    # END SOLUTION


def duality_gap(K: Array, y: Array, alpha: Array, b: float, C: float) -> float:
    """P(w, b) - G(alpha), for the w that alpha stands for.

    K: (N, N); y: (N,); alpha: (N,), feasible. Neither alpha nor b need be optimal.

    >>> duality_gap(np.eye(2), np.array([-1.0, 1.0]), np.array([0.5, 0.5]), 0.0, 3.0)
    2.5
    """
    # BEGIN SOLUTION
    beta = y * alpha
    primal = beta @ K @ beta / 2 + C * np.sum(hinge_losses(K @ beta + b, y))
    return float(primal) - dual_objective(K, y, alpha)
    # END SOLUTION


def kkt_residuals(K: Array, y: Array, alpha: Array, b: float, C: float) -> Array:
    """The residual rho of each point: how far it is from complementary slackness.

    K: (N, N); y: (N,); alpha: (N,), feasible. Neither alpha nor b need be optimal. Returns (N,).

    >>> kkt_residuals(np.eye(2), np.array([-1.0, 1.0]), np.array([0.5, 0.5]), 1.0, 3.0)
    array([3.75, 0.25])
    """
    # BEGIN SOLUTION
    margins = y * (K @ (y * alpha) + b)
    return alpha * np.maximum(0, margins - 1) + (C - alpha) * np.maximum(0, 1 - margins)
    # END SOLUTION


def weights(X: Array, y: Array, alpha: Array) -> Array:
    """The w that alpha stands for, under the linear kernel.

    X: (N, D); y, alpha: (N,). Returns (D,).

    >>> weights(np.array([[1.0], [3.0]]), np.array([-1.0, 1.0]), np.array([0.5, 0.5]))
    array([1.])
    """
    # BEGIN SOLUTION
    return (y * alpha) @ X
    # END SOLUTION


def intercept(K: Array, y: Array, alpha: Array, C: float) -> float:
    """An optimal b for an optimal alpha. If a whole interval is optimal, any point of it is right.

    K: (N, N); y: (N,), with both labels present; alpha: (N,). A multiplier that belongs at 0 or C may be off
    by up to 1e-9 C, and it may be that no multiplier is free.

    >>> intercept(np.array([[1.0, 3.0], [3.0, 9.0]]), np.array([-1.0, 1.0]), np.array([0.5, 0.5]), 1.0)
    -2.0
    """
    # BEGIN SOLUTION
    r = np.sort(y - K @ (y * alpha))
    positives = np.sum(y == 1)
    return float(r[positives - 1] + r[positives]) / 2
    # END SOLUTION


def decision_values(K_new: Array, y: Array, alpha: Array, b: float) -> Array:
    """The score of each of M new points.

    K_new: (M, N), with a row for each new point and a column for each training point; y, alpha: (N,).
    Returns (M,).

    >>> decision_values(np.array([[5.0, 15.0]]), np.array([-1.0, 1.0]), np.array([0.5, 0.5]), -2.0)
    array([3.])
    """
    # BEGIN SOLUTION
    return K_new @ (y * alpha) + b
    # END SOLUTION


def smo_step(K: Array, y: Array, alpha: Array, i: int, j: int, C: float) -> Array:
    """The feasible multipliers with the largest G among those that differ from alpha only at i and j.

    K: (N, N); y: (N,); alpha: (N,), feasible; i != j, any two indices from 0 to N - 1. Points i and j may
    coincide, and then their labels differ. Returns a new array of shape (N,).

    >>> smo_step(np.eye(2), np.array([-1.0, 1.0]), np.zeros(2), 0, 1, 3.0)
    array([1., 1.])
    """
    # BEGIN SOLUTION
    beta, low, high = y * alpha, np.minimum(0, C * y), np.maximum(0, C * y)
    slope = y[i] - y[j] - (K[i] - K[j]) @ beta
    curvature = max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
    least = max(low[i] - beta[i], beta[j] - high[j])
    most = min(high[i] - beta[i], beta[j] - low[j])
    t = min(max(slope / curvature, least), most)
    beta[i] += t
    beta[j] -= t
    return y * beta
    # END SOLUTION


def solve_dual(K: Array, y: Array, C: float) -> Array:
    """Any feasible alpha whose duality gap, with the best b, is at most 0.001 N C.

    K: (N, N), possibly singular; y: (N,), with both labels present. Returns (N,). Each multiplier may
    overstep its bounds by 1e-6 C, and the equality constraint may be off by 1e-6 N C.

    >>> solve_dual(np.array([[1.0, 3.0], [3.0, 9.0]]), np.array([-1.0, 1.0]), 1.0).round(1)
    array([0.5, 0.5])
    """
    # BEGIN SOLUTION
    alpha, low, high = np.zeros_like(y), np.minimum(0, C * y), np.maximum(0, C * y)
    for _ in range(1000 * len(y)):
        beta = y * alpha
        r = y - K @ beta
        can_rise, can_fall = np.where(beta < high, r, -np.inf), np.where(beta > low, r, np.inf)
        i, j = int(can_rise.argmax()), int(can_fall.argmin())
        if r[i] - r[j] <= 1e-3:
            return alpha
        alpha = smo_step(K, y, alpha, i, j, C)
    raise RuntimeError("SMO has not converged. Standardise the features, or lower C.")
    # END SOLUTION


def fit_and_score(
    X_train: Array, y_train: Array, X_test: Array, C: float, gamma: float | None
) -> tuple[Array, float, Array]:
    """Standardises by the training points, fits an SVM to them, and scores the test points.

    X_train: (N, D), with no constant column; y_train: (N,), with both labels present; X_test: (M, D).
    The kernel is linear if gamma is None, and otherwise RBF. The standard deviation divides by N.
    Returns (alpha, b, scores): shape (N,), a number, and shape (M,). alpha is feasible as for solve_dual,
    and the duality gap of (alpha, b) is at most 0.001 N C.

    >>> X, y = np.array([[10.0], [30.0]]), np.array([-1.0, 1.0])
    >>> alpha, b, scores = fit_and_score(X, y, np.array([[40.0]]), 1.0, None)
    >>> alpha.round(1), scores.round()
    (array([0.5, 0.5]), array([2.]))
    """
    # BEGIN SOLUTION
    mean, deviation = X_train.mean(axis=0), X_train.std(axis=0)
    train, test = (X_train - mean) / deviation, (X_test - mean) / deviation
    if gamma is None:
        K, K_new = linear_kernel(train, train), linear_kernel(test, train)
    else:
        K, K_new = rbf_kernel(train, train, gamma), rbf_kernel(test, train, gamma)
    alpha = solve_dual(K, y_train, C)
    b = intercept(K, y_train, alpha, C)
    return alpha, b, decision_values(K_new, y_train, alpha, b)
    # END SOLUTION


def refute_kernels() -> dict[str, tuple[Array, Array] | None]:
    """For each name in svm_tools.CANDIDATES, a proof that it is not a kernel, or None if it is one.

    A proof is (points, v): from 1 to 6 numbers between 0.1 and 10, and a non-zero vector of the same length.
    With K the candidate's values on those points, v K v must be at most -0.01 times v v.

    >>> sorted(refute_kernels())
    ['cosine', 'max', 'min', 'quartic', 'reciprocal', 'window']
    """
    # BEGIN SOLUTION
    # The three kernels have the features [t <= x] and exp(-t x), for every t > 0, and (cos x, sin x).
    return {
        "min": None,
        "max": (np.array([1.0, 4.0]), np.array([2.0, -1.0])),
        "reciprocal": None,
        "window": (np.array([1.0, 1.8, 2.6]), np.array([1.0, -1.5, 1.0])),
        "cosine": None,
        "quartic": (np.array([1.0, 1.5, 2.0]), np.array([1.0, -1.8, 1.0])),
    }
    # END SOLUTION


def transfer(
    X: Array, y: Array, alpha: Array, b: float, C: float, scale: float, shift: Array
) -> tuple[Array, float, float]:
    """An optimum of the moved and doubled data, whose classifier gives each point the score that it had.

    X: (N, D); y: (N,); (alpha, b) is optimal for C and the linear kernel; scale is not 0; shift: (D,).
    The new data is the N rows of scale * X + shift, and then the same N rows again, with their labels.
    Returns (new_alpha, new_b, new_C), where new_alpha is (2 N,). Any such optimum is right.

    >>> X, y = np.array([[1.0], [3.0]]), np.array([-1.0, 1.0])
    >>> np.shape(transfer(X, y, np.array([0.5, 0.5]), -2.0, 1.0, 2.0, np.zeros(1))[0])
    (4,)
    """
    # BEGIN SOLUTION
    # The new w is w / scale. So the penalty is scale^2 times smaller, while the hinge losses double.
    factor = 2 * scale**2
    return np.tile(alpha, 2) / factor, float(b - (y * alpha) @ X @ shift / scale), C / factor
    # END SOLUTION


def sacrificed_point() -> tuple[Array, Array]:
    """Data whose row 0 has a margin of at least 1.1 when C = 0.1, and of at most -0.1 when C = 10.

    Returns (X, y), of shapes (N, 2) and (N,), with N <= 12, both labels present, and every entry of X from
    -10 to 10. The kernel is linear, and nothing is standardised. Both must hold for every optimal b.

    >>> X, y = sacrificed_point()
    >>> np.shape(X) == (len(y), 2)
    True
    """
    # BEGIN SOLUTION
    # Column 1 is right about every row but row 0. Its values are small, so only a large C can afford it.
    others = np.array([[2, 0.25], [2, 0.25], [2, 0.25], [-2, 0.25], [-2, 0.25]])
    return np.vstack([[4, -0.5], others, -others]), np.repeat([1.0, -1.0], [6, 5])
    # END SOLUTION


def classify_signals(X_train: Array, y_train: Array, X_test: Array) -> Array:
    """Your scores for a problem drawn by svm_tools.signal_problem. The method is yours.

    X_train: (40, 16); y_train: (40,); X_test: (M, 16). Returns (M,). A score of 0 or more predicts +1.

    >>> X = np.random.default_rng(0).normal(size=(40, 16))
    >>> np.shape(classify_signals(X, np.resize([1.0, -1.0], 40), X[:3]))
    (3,)
    """
    # BEGIN SOLUTION
    # Centring removes the level, an even power the sign, and a sum over all rotations the starting point.
    centred = np.vstack([X_train, X_test])
    centred -= centred.mean(axis=1, keepdims=True)
    units = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    N, D = X_train.shape
    K = np.sum([polynomial_kernel(units, np.roll(units[:N], s, axis=1), 8, 0) for s in range(D)], axis=0)
    alpha = solve_dual(K[:N], y_train, 3.0)
    return decision_values(K[N:], y_train, alpha, intercept(K[:N], y_train, alpha, 3.0))
    # END SOLUTION
