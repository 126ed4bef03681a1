"""A barrier method that stops as soon as the gap allows, so no multiplier is ever exactly 0 or C.

The primal is solved through the dual, and b is the top of its interval.
"""

import numpy as np


def predict(scores):
    return np.sign(scores) + (scores == 0)


def zero_one_losses(scores, y):
    return np.abs(predict(scores) - y) / 2


def hinge_losses(scores, y):
    shortfall = 1 - y * scores
    return (shortfall + np.abs(shortfall)) / 2


def algebraic_margin(X, y, w, b):
    return (y[:, None] * X @ w + y * b).min()


def geometric_margin(X, y, w, b):
    return algebraic_margin(X, y, w, b) * (w @ w) ** -0.5


def canonical(X, y, w, b):
    scale = 1 / algebraic_margin(X, y, w, b)
    return scale * w, scale * b


def primal_objective(X, y, w, b, C):
    return 0.5 * np.linalg.norm(w) ** 2 + C * hinge_losses(X @ w + b, y).sum()


def hinge_objective(X, y, w, b, lam):
    return primal_objective(X, y, w, b, 1 / lam) * lam


def subgradient(X, y, w, b, C):
    inside = hinge_losses(X @ w + b, y) > 0
    return w - C * y[inside] @ X[inside], -C * y[inside].sum()


def fit_primal(X, y, C):
    centred = X - X.mean(axis=0)
    alpha = solve_dual(centred @ centred.T, y, C, accuracy=1e-6)
    return weights(X, y, alpha), intercept(X @ X.T, y, alpha, C)


def linear_kernel(A, B):
    return np.einsum("md,nd->mn", A, B)


def polynomial_kernel(A, B, degree, c):
    return (A @ B.T + c) ** degree


def rbf_kernel(A, B, gamma):
    return np.exp(gamma * (2 * A @ B.T - np.add.outer((A * A).sum(axis=1), (B * B).sum(axis=1))))


def dual_objective(K, y, alpha):
    return alpha @ (1 - y * (K @ (alpha * y)) / 2)


def duality_gap(K, y, alpha, b, C):
    scores = K @ (alpha * y)
    return (alpha * y) @ scores + C * hinge_losses(scores + b, y).sum() - alpha.sum()


def kkt_residuals(K, y, alpha, b, C):
    excess = y * (K @ (alpha * y) + b) - 1
    return np.maximum(alpha * excess, (alpha - C) * excess)


def weights(X, y, alpha):
    return alpha[y > 0] @ X[y > 0] - alpha[y < 0] @ X[y < 0]


def intercept(K, y, alpha, C):
    return np.sort(y - K @ (alpha * y))[np.count_nonzero(y > 0)]


def decision_values(K_new, y, alpha, b):
    kept = alpha > 1e-7
    return K_new[:, kept] @ (alpha * y)[kept] + b


def smo_step(K, y, alpha, i, j, C):
    gradient, s = 1 - y * (K @ (alpha * y)), y[i] * y[j]
    change = (gradient[i] - s * gradient[j]) / (K[i, i] + K[j, j] - 2 * K[i, j] + 1e-14)
    change = s * np.clip(s * np.clip(change, -alpha[i], C - alpha[i]), alpha[j] - C, alpha[j])
    return alpha + change * (np.eye(len(y))[i] - s * np.eye(len(y))[j])


def solve_dual(K, y, C, accuracy=1e-3):
    Q, n = K * np.outer(y, y), len(y)
    sizes = np.where(y > 0, np.sum(y > 0), np.sum(y < 0))
    alpha, barrier = C / 2 * sizes.min() / sizes, C
    while duality_gap(K, y, alpha, intercept(K, y, alpha, C), C) > accuracy * n * C:
        gradient = Q @ alpha - 1 - barrier / alpha + barrier / (C - alpha)
        hessian = Q + np.diag(barrier / alpha**2 + barrier / (C - alpha) ** 2)
        step = np.linalg.solve(np.block([[hessian, y[:, None]], [y, 0]]), np.append(-gradient, 0))[:n]
        decrement = np.sqrt(abs(step @ hessian @ step) / barrier)
        alpha = alpha + step / (1 + decrement)
        if decrement < 1:
            barrier /= 2
    return alpha


def fit_and_score(X_train, y_train, X_test, C, gamma):
    n = len(X_train)
    Z = (np.vstack([X_train, X_test]) - X_train.mean(axis=0)) / np.sqrt(X_train.var(axis=0))
    K = rbf_kernel(Z, Z[:n], gamma) if gamma else linear_kernel(Z, Z[:n])
    alpha = solve_dual(K[:n], y_train, C)
    b = intercept(K[:n], y_train, alpha, C)
    return [alpha, b, decision_values(K[n:], y_train, alpha, b)]
