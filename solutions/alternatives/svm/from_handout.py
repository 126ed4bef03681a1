"""Written by a model that saw only the built handout, and had not run a check."""

import numpy as np
from scipy.spatial.distance import cdist


def predict(scores):
    return np.array([1.0 if s >= 0 else -1.0 for s in scores])


def zero_one_losses(scores, y):
    return predict(scores) != y


def hinge_losses(scores, y):
    return np.clip(1 - y * scores, 0, None)


def algebraic_margin(X, y, w, b):
    return min(label * (x @ w + b) for x, label in zip(X, y))


def geometric_margin(X, y, w, b):
    return algebraic_margin(X, y, w, b) / np.linalg.norm(w)


def canonical(X, y, w, b):
    margin = algebraic_margin(X, y, w, b)
    return w / margin, b / margin


def primal_objective(X, y, w, b, C):
    return w @ w / 2 + C * hinge_losses(X @ w + b, y).sum()


def hinge_objective(X, y, w, b, lam):
    return lam * primal_objective(X, y, w, b, 1 / lam)


def subgradient(X, y, w, b, C):
    g_w, g_b = w.copy(), 0.0
    for x, label in zip(X, y):
        s = np.heaviside(1 - label * (x @ w + b), 0.5)
        g_w -= C * s * label * x
        g_b -= C * s * label
    return g_w, g_b


def fit_primal(X, y, C):
    mu = X.mean(axis=0)
    centred = X - mu
    w, b = np.zeros(X.shape[1]), 0.0
    for t in range(1, 2001):
        g_w, g_b = subgradient(centred, y, w, b, C)
        w, b = w - g_w / t, b - g_b / t
    return w, b - w @ mu


def linear_kernel(A, B):
    return np.inner(A, B)


def polynomial_kernel(A, B, degree, c):
    return (linear_kernel(A, B) + c) ** degree


def rbf_kernel(A, B, gamma):
    return np.exp(-gamma * cdist(A, B, "sqeuclidean"))


def dual_objective(K, y, alpha):
    beta = y * alpha
    return alpha.sum() - beta @ K @ beta / 2


def duality_gap(K, y, alpha, b, C):
    return kkt_residuals(K, y, alpha, b, C).sum()


def kkt_residuals(K, y, alpha, b, C):
    excess = y * decision_values(K, y, alpha, b) - 1
    return np.where(excess >= 0, alpha * excess, (alpha - C) * excess)


def weights(X, y, alpha):
    return X.T @ (y * alpha)


def _movable(y, alpha, C):
    above_zero, below_C = alpha > 1e-8 * C, alpha < C - 1e-8 * C
    return np.where(y > 0, below_C, above_zero), np.where(y > 0, above_zero, below_C)


def intercept(K, y, alpha, C):
    r = y - K @ (y * alpha)
    rise, fall = _movable(y, alpha, C)
    if np.any(rise & fall):
        return r[rise & fall].mean()
    return r[rise].max()


def decision_values(K_new, y, alpha, b):
    return K_new @ (y * alpha) + b


def smo_step(K, y, alpha, i, j, C):
    beta = y * alpha
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)
    slope = (y[i] - K[i] @ beta) - (y[j] - K[j] @ beta)
    eta = max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
    t = max(slope / eta, low[i] - beta[i], beta[j] - high[j])
    t = min(t, high[i] - beta[i], beta[j] - low[j])
    beta[i] += t
    beta[j] -= t
    return y * beta


def solve_dual(K, y, C):
    alpha = np.zeros(len(y))
    while True:
        r = y - K @ (y * alpha)
        rise, fall = _movable(y, alpha, C)
        i = max(np.flatnonzero(rise)[::-1], key=r.__getitem__)
        j = min(np.flatnonzero(fall)[::-1], key=r.__getitem__)
        if r[i] - r[j] <= 1e-3:
            return alpha
        alpha = smo_step(K, y, alpha, i, j, C)


def fit_and_score(X_train, y_train, X_test, C, gamma):
    mean, deviation = X_train.mean(axis=0), X_train.std(axis=0)
    train, test = (X_train - mean) / deviation, (X_test - mean) / deviation

    def kernel(A):
        return linear_kernel(A, train) if gamma is None else rbf_kernel(A, train, gamma)

    K = kernel(train)
    alpha = solve_dual(K, y_train, C)
    b = intercept(K, y_train, alpha, C)
    return alpha, b, decision_values(kernel(test), y_train, alpha, b)
