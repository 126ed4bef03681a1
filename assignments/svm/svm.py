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
    raise NotImplementedError("question losses")


def zero_one_losses(scores: Array, y: Array) -> Array:
    """For each point, 1 if its score predicts the wrong label, and otherwise 0.

    scores, y: (N,). Returns (N,), of floats, integers or booleans.

    >>> zero_one_losses(np.array([-0.5, 3.0]), np.array([1.0, 1.0]))
    array([1., 0.])
    """
    raise NotImplementedError("question losses")


def hinge_losses(scores: Array, y: Array) -> Array:
    """The hinge loss of each point.

    scores, y: (N,). Returns (N,).

    >>> hinge_losses(np.array([-0.5, 3.0]), np.array([1.0, 1.0]))
    array([1.5, 0. ])
    """
    raise NotImplementedError("question losses")


def algebraic_margin(X: Array, y: Array, w: Array, b: float) -> float:
    """The smallest algebraic margin of any point. It is negative if a point is on the wrong side.

    X: (N, D); y: (N,); w: (D,).

    >>> algebraic_margin(np.array([[0.0], [5.0]]), np.array([-1.0, 1.0]), np.array([2.0]), -4.0)
    4.0
    """
    raise NotImplementedError("question margins")


def geometric_margin(X: Array, y: Array, w: Array, b: float) -> float:
    """The smallest signed distance from a point to the boundary, which is negative on the wrong side.

    X: (N, D); y: (N,); w: (D,), not zero.

    >>> geometric_margin(np.array([[0.0], [5.0]]), np.array([-1.0, 1.0]), np.array([2.0]), -4.0)
    2.0
    """
    raise NotImplementedError("question margins")


def canonical(X: Array, y: Array, w: Array, b: float) -> tuple[Array, float]:
    """The same classifier, rescaled so that its algebraic margin is exactly 1.

    X: (N, D); y: (N,); w: (D,). The algebraic margin of (w, b) is positive. Returns the new (w, b).

    >>> canonical(np.array([[0.0], [5.0]]), np.array([-1.0, 1.0]), np.array([2.0]), -4.0)
    (array([0.5]), -1.0)
    """
    raise NotImplementedError("question margins")


def primal_objective(X: Array, y: Array, w: Array, b: float, C: float) -> float:
    """P(w, b): the soft-margin objective, with every slack as small as it can be.

    X: (N, D); y: (N,); w: (D,).

    >>> primal_objective(np.array([[0.0], [5.0]]), np.array([-1.0, 1.0]), np.array([2.0]), 0.0, 3.0)
    5.0
    """
    raise NotImplementedError("question primal")


def hinge_objective(X: Array, y: Array, w: Array, b: float, lam: float) -> float:
    """H(w, b): the total hinge loss plus the penalty on w, whose weight is lambda.

    X: (N, D); y: (N,); w: (D,); lam > 0.

    >>> hinge_objective(np.array([[0.0], [5.0]]), np.array([-1.0, 1.0]), np.array([2.0]), 0.0, 3.0)
    7.0
    """
    raise NotImplementedError("question primal")


def subgradient(X: Array, y: Array, w: Array, b: float, C: float) -> tuple[Array, float]:
    """A subgradient of P at (w, b). Where a margin is exactly 1 there are many, and any is right.

    X: (N, D); y: (N,); w: (D,). Returns (g_w, g_b): an array of shape (D,) and a number.

    >>> subgradient(np.array([[0.0], [5.0]]), np.array([-1.0, 1.0]), np.array([2.0]), 0.0, 3.0)
    (array([2.]), 3.0)
    """
    raise NotImplementedError("question descent")


def fit_primal(X: Array, y: Array, C: float) -> tuple[Array, float]:
    """A (w, b) that nearly minimises P: at most 2% above the minimum, on the small problems of the checks.

    X: (N, D), not centred; y: (N,), with both labels present. Returns an array of shape (D,) and a number.

    >>> w, b = fit_primal(np.array([[1.0], [3.0]]), np.array([-1.0, 1.0]), 1.0)
    >>> w.round(), round(b)
    (array([1.]), -2)
    """
    raise NotImplementedError("question descent")


def linear_kernel(A: Array, B: Array) -> Array:
    """The inner product of each row of A with each row of B.

    A: (M, D); B: (N, D). Returns (M, N).

    >>> linear_kernel(np.array([[1.0, 2.0]]), np.array([[1.0, 2.0], [1.0, 0.0]]))
    array([[5., 1.]])
    """
    raise NotImplementedError("question kernels")


def polynomial_kernel(A: Array, B: Array, degree: int, c: float) -> Array:
    """The polynomial kernel, with the constant c, between each row of A and each row of B.

    A: (M, D); B: (N, D); degree >= 1; c >= 0. Returns (M, N).

    >>> polynomial_kernel(np.array([[1.0, 2.0]]), np.array([[1.0, 2.0], [1.0, 0.0]]), 2, 1.0)
    array([[36.,  4.]])
    """
    raise NotImplementedError("question kernels")


def rbf_kernel(A: Array, B: Array, gamma: float) -> Array:
    """The RBF kernel between each row of A and each row of B. gamma multiplies the squared distance.

    A: (M, D); B: (N, D); gamma > 0. Returns (M, N).

    >>> rbf_kernel(np.array([[1.0, 2.0]]), np.array([[1.0, 2.0], [1.0, 0.0]]), 0.25).round(3)
    array([[1.   , 0.368]])
    """
    raise NotImplementedError("question kernels")


def dual_objective(K: Array, y: Array, alpha: Array) -> float:
    """G(alpha): the dual objective, which the dual problem maximises.

    K: (N, N); y, alpha: (N,).

    >>> dual_objective(np.eye(2), np.array([-1.0, 1.0]), np.array([0.5, 0.5]))
    0.75
    """
    raise NotImplementedError("question duality")


def duality_gap(K: Array, y: Array, alpha: Array, b: float, C: float) -> float:
    """P(w, b) - G(alpha), for the w that alpha stands for.

    K: (N, N); y: (N,); alpha: (N,), feasible. Neither alpha nor b need be optimal.

    >>> duality_gap(np.eye(2), np.array([-1.0, 1.0]), np.array([0.5, 0.5]), 0.0, 3.0)
    2.5
    """
    raise NotImplementedError("question duality")


def kkt_residuals(K: Array, y: Array, alpha: Array, b: float, C: float) -> Array:
    """The residual rho of each point: how far it is from complementary slackness.

    K: (N, N); y: (N,); alpha: (N,), feasible. Neither alpha nor b need be optimal. Returns (N,).

    >>> kkt_residuals(np.eye(2), np.array([-1.0, 1.0]), np.array([0.5, 0.5]), 1.0, 3.0)
    array([3.75, 0.25])
    """
    raise NotImplementedError("question duality")


def weights(X: Array, y: Array, alpha: Array) -> Array:
    """The w that alpha stands for, under the linear kernel.

    X: (N, D); y, alpha: (N,). Returns (D,).

    >>> weights(np.array([[1.0], [3.0]]), np.array([-1.0, 1.0]), np.array([0.5, 0.5]))
    array([1.])
    """
    raise NotImplementedError("question recovery")


def intercept(K: Array, y: Array, alpha: Array, C: float) -> float:
    """An optimal b for an optimal alpha. If a whole interval is optimal, any point of it is right.

    K: (N, N); y: (N,), with both labels present; alpha: (N,). A multiplier that belongs at 0 or C may be off
    by up to 1e-9 C, and it may be that no multiplier is free.

    >>> intercept(np.array([[1.0, 3.0], [3.0, 9.0]]), np.array([-1.0, 1.0]), np.array([0.5, 0.5]), 1.0)
    -2.0
    """
    raise NotImplementedError("question recovery")


def decision_values(K_new: Array, y: Array, alpha: Array, b: float) -> Array:
    """The score of each of M new points.

    K_new: (M, N), with a row for each new point and a column for each training point; y, alpha: (N,).
    Returns (M,).

    >>> decision_values(np.array([[5.0, 15.0]]), np.array([-1.0, 1.0]), np.array([0.5, 0.5]), -2.0)
    array([3.])
    """
    raise NotImplementedError("question recovery")


def smo_step(K: Array, y: Array, alpha: Array, i: int, j: int, C: float) -> Array:
    """The feasible multipliers with the largest G among those that differ from alpha only at i and j.

    K: (N, N); y: (N,); alpha: (N,), feasible; i != j, any two indices from 0 to N - 1. Points i and j may
    coincide, and then their labels differ. Returns a new array of shape (N,).

    >>> smo_step(np.eye(2), np.array([-1.0, 1.0]), np.zeros(2), 0, 1, 3.0)
    array([1., 1.])
    """
    raise NotImplementedError("question smo")


def solve_dual(K: Array, y: Array, C: float) -> Array:
    """Any feasible alpha whose duality gap, with the best b, is at most 0.001 N C.

    K: (N, N), possibly singular; y: (N,), with both labels present. Returns (N,). Each multiplier may
    overstep its bounds by 1e-6 C, and the equality constraint may be off by 1e-6 N C.

    >>> solve_dual(np.array([[1.0, 3.0], [3.0, 9.0]]), np.array([-1.0, 1.0]), 1.0).round(1)
    array([0.5, 0.5])
    """
    raise NotImplementedError("question smo")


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
    raise NotImplementedError("question cancer")


def refute_kernels() -> dict[str, tuple[Array, Array] | None]:
    """For each name in svm_tools.CANDIDATES, a proof that it is not a kernel, or None if it is one.

    A proof is (points, v): from 1 to 6 numbers between 0.1 and 10, and a non-zero vector of the same length.
    With K the candidate's values on those points, v K v must be at most -0.01 times v v.

    >>> sorted(refute_kernels())
    ['cosine', 'max', 'min', 'quartic', 'reciprocal', 'window']
    """
    raise NotImplementedError("question impostors")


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
    raise NotImplementedError("question transfer")


def sacrificed_point() -> tuple[Array, Array]:
    """Data whose row 0 has a margin of at least 1.1 when C = 0.1, and of at most -0.1 when C = 10.

    Returns (X, y), of shapes (N, 2) and (N,), with N <= 12, both labels present, and every entry of X from
    -10 to 10. The kernel is linear, and nothing is standardised. Both must hold for every optimal b.

    >>> X, y = sacrificed_point()
    >>> np.shape(X) == (len(y), 2)
    True
    """
    raise NotImplementedError("question sacrifice")


def classify_signals(X_train: Array, y_train: Array, X_test: Array) -> Array:
    """Your scores for a problem drawn by svm_tools.signal_problem. The method is yours.

    X_train: (40, 16); y_train: (40,); X_test: (M, 16). Returns (M,). A score of 0 or more predicts +1.

    >>> X = np.random.default_rng(0).normal(size=(40, 16))
    >>> np.shape(classify_signals(X, np.resize([1.0, -1.0], 40), X[:3]))
    (3,)
    """
    raise NotImplementedError("question challenge")
