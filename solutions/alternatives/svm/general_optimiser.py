"""Both problems handed to scipy's SLSQP, with b found by trying every kink of the hinge loss."""

import numpy as np
from scipy import optimize, stats
from scipy.spatial.distance import cdist


def predict(scores):
    return 1 - 2 * (scores < 0)


def zero_one_losses(scores, y):
    return predict(scores) != y


def hinge_losses(scores, y):
    return np.clip(1 - y * scores, 0, None)


def algebraic_margin(X, y, w, b):
    return min(y * (X @ w + b))


def geometric_margin(X, y, w, b):
    length = np.linalg.norm(w)
    return algebraic_margin(X, y, w / length, b / length)


def canonical(X, y, w, b):
    both = np.append(w, b) / algebraic_margin(X, y, w, b)
    return both[:-1], both[-1]


def hinge_objective(X, y, w, b, lam):
    return hinge_losses(X @ w + b, y).sum() + lam * np.sum(w**2) / 2


def primal_objective(X, y, w, b, C):
    return C * hinge_objective(X, y, w, b, 1 / C)


def subgradient(X, y, w, b, C):
    share = np.heaviside(1 - y * (X @ w + b), 0.5)
    return w - C * X.T @ (share * y), -C * share @ y


def fit_primal(X, y, C):
    n, d = X.shape
    # The variables are w, b and the slacks.
    rows = np.column_stack([y[:, None] * X, y, np.eye(n)])
    z = optimize.minimize(
        lambda z: (z[:d] @ z[:d] / 2 + C * z[d + 1 :].sum(), np.r_[z[:d], 0, np.full(n, C)]),
        np.r_[np.zeros(d + 1), np.ones(n)],
        jac=True,
        method="SLSQP",
        bounds=[(None, None)] * (d + 1) + [(0, None)] * n,
        constraints=optimize.LinearConstraint(rows, lb=1),
    ).x
    return z[:d], z[d]


def linear_kernel(A, B):
    return np.inner(A, B)


def polynomial_kernel(A, B, degree, c):
    return np.power(c + np.inner(A, B), degree)


def rbf_kernel(A, B, gamma):
    return np.exp(-gamma * cdist(A, B, "sqeuclidean"))


def dual_objective(K, y, alpha):
    return np.sum(alpha) - 0.5 * alpha @ (np.outer(y, y) * K) @ alpha


def kkt_residuals(K, y, alpha, b, C):
    margins = y * decision_values(K, y, alpha, b)
    return alpha * (margins - 1) + C * np.maximum(0, 1 - margins)


def duality_gap(K, y, alpha, b, C):
    return kkt_residuals(K, y, alpha, b, C).sum()


def weights(X, y, alpha):
    return np.einsum("i,i,id->d", alpha, y, X)


def intercept(K, y, alpha, C):
    scores = K @ (alpha * y)
    return min(y - scores, key=lambda b: hinge_losses(scores + b, y).sum())


def decision_values(K_new, y, alpha, b):
    return (K_new * y * alpha).sum(axis=1) + b


def smo_step(K, y, alpha, i, j, C):
    direction = np.zeros(len(y))
    direction[[i, j]] = y[i], -y[j]
    ends = np.sort([(np.array([0, C]) - alpha[k]) / direction[k] for k in (i, j)])
    candidates = [ends[:, 0].max(), ends[:, 1].min()]
    Q = np.outer(y, y) * K
    if (curvature := direction @ Q @ direction) > 0:
        candidates.append(np.clip(direction @ (1 - Q @ alpha) / curvature, *candidates))
    # The stationary point, once clipped, is the best. Without one, an end is.
    best = candidates[2:] or candidates
    return max((alpha + t * direction for t in best), key=lambda a: dual_objective(K, y, a))


def solve_dual(K, y, C):
    Q = np.outer(y, y) * K
    return optimize.minimize(
        lambda a: (a @ Q @ a / 2 - a.sum(), Q @ a - 1),
        np.zeros(len(y)),
        jac=True,
        method="SLSQP",
        bounds=[(0, C)] * len(y),
        constraints={"type": "eq", "fun": lambda a: a @ y, "jac": lambda a: y},
        options={"maxiter": 500, "ftol": 1e-9},
    ).x


def fit_and_score(X_train, y_train, X_test, C, gamma):
    train, test = stats.zscore(X_train), stats.zmap(X_test, X_train)
    K, K_new = (
        linear_kernel(A, train) if gamma is None else rbf_kernel(A, train, gamma) for A in (train, test)
    )
    alpha = solve_dual(K, y_train, C)
    b = intercept(K, y_train, alpha, C)
    return alpha, b, decision_values(K_new, y_train, alpha, b)
