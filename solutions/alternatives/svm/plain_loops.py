"""Loops and lists, with Platt's form of the SMO step and b averaged over the free support vectors."""

import math


def dot(u, v):
    return sum(a * b for a, b in zip(u, v))


def predict(scores):
    return [-1 if s < 0 else 1 for s in scores]


def zero_one_losses(scores, y):
    return [int(p != label) for p, label in zip(predict(scores), y)]


def hinge_losses(scores, y):
    return [max(0, 1 - label * s) for s, label in zip(scores, y)]


def algebraic_margin(X, y, w, b):
    return min(label * (dot(x, w) + b) for x, label in zip(X, y))


def geometric_margin(X, y, w, b):
    return algebraic_margin(X, y, w, b) / math.sqrt(dot(w, w))


def canonical(X, y, w, b):
    margin = algebraic_margin(X, y, w, b)
    return [[v / margin for v in w], b / margin]


def primal_objective(X, y, w, b, C):
    return dot(w, w) / 2 + C * sum(hinge_losses([dot(x, w) + b for x in X], y))


def hinge_objective(X, y, w, b, lam):
    return sum(hinge_losses([dot(x, w) + b for x in X], y)) + lam / 2 * dot(w, w)


def subgradient(X, y, w, b, C):
    g_w, g_b = list(w), 0
    for x, label in zip(X, y):
        if label * (dot(x, w) + b) <= 1:
            g_b -= C * label
            for d in range(len(w)):
                g_w[d] -= C * label * x[d]
    return g_w, g_b


def fit_primal(X, y, C):
    mean = [sum(column) / len(X) for column in zip(*X)]
    centred = [[v - m for v, m in zip(x, mean)] for x in X]
    w, b = [0] * len(mean), 0
    for t in range(1, 2001):
        g_w, g_b = subgradient(centred, y, w, b, C)
        w, b = [v - g / t for v, g in zip(w, g_w)], b - g_b / t
    return w, b - dot(w, mean)


def linear_kernel(A, B):
    return [[dot(u, v) for v in B] for u in A]


def polynomial_kernel(A, B, degree, c):
    return [[(dot(u, v) + c) ** degree for v in B] for u in A]


def rbf_kernel(A, B, gamma):
    return [[math.exp(-gamma * sum((p - q) ** 2 for p, q in zip(u, v))) for v in B] for u in A]


def decision_values(K_new, y, alpha, b):
    return [b + sum(a * label * k for a, label, k in zip(alpha, y, row)) for row in K_new]


def dual_objective(K, y, alpha):
    n = len(y)
    return (
        sum(alpha) - sum(alpha[i] * alpha[j] * y[i] * y[j] * K[i][j] for i in range(n) for j in range(n)) / 2
    )


def kkt_residuals(K, y, alpha, b, C):
    margins = [label * s for label, s in zip(y, decision_values(K, y, alpha, b))]
    return [a * (m - 1) if m > 1 else (C - a) * (1 - m) for a, m in zip(alpha, margins)]


def duality_gap(K, y, alpha, b, C):
    return sum(kkt_residuals(K, y, alpha, b, C))


def weights(X, y, alpha):
    return [sum(a * label * v for a, label, v in zip(alpha, y, column)) for column in zip(*X)]


def limits(K, y, alpha, C):
    """Each point's r, and which points bound b from below and from above."""
    r = [label - s for label, s in zip(y, decision_values(K, y, alpha, 0))]
    tiny = 1e-8 * C
    below = [i for i, a in enumerate(alpha) if (a < C - tiny if y[i] > 0 else a > tiny)]
    above = [i for i, a in enumerate(alpha) if (a > tiny if y[i] > 0 else a < C - tiny)]
    return r, below, above


def intercept(K, y, alpha, C):
    r, below, above = limits(K, y, alpha, C)
    free = [r[i] for i in below if i in above]
    return sum(free) / len(free) if free else max(r[i] for i in below)


def smo_step(K, y, alpha, i, j, C):
    E_i, E_j = (s - label for s, label in zip(decision_values([K[i], K[j]], y, alpha, 0), (y[i], y[j])))
    if y[i] == y[j]:
        L, H = max(0, alpha[i] + alpha[j] - C), min(C, alpha[i] + alpha[j])
    else:
        L, H = max(0, alpha[j] - alpha[i]), min(C, C + alpha[j] - alpha[i])
    eta, slope = K[i][i] + K[j][j] - 2 * K[i][j], y[j] * (E_i - E_j)
    new = list(alpha)
    if eta > 1e-12:
        new[j] = min(H, max(L, alpha[j] + slope / eta))
    else:
        new[j] = H if slope > 0 else L
    new[i] += y[i] * y[j] * (alpha[j] - new[j])
    return new


def solve_dual(K, y, C):
    alpha = [0.0] * len(y)
    while True:
        r, below, above = limits(K, y, alpha, C)
        i, j = max(below, key=r.__getitem__), min(above, key=r.__getitem__)
        if r[i] - r[j] <= 1e-3:
            return alpha
        alpha = smo_step(K, y, alpha, i, j, C)


def fit_and_score(X_train, y_train, X_test, C, gamma):
    n = len(X_train)
    means = [sum(column) / n for column in zip(*X_train)]
    deviations = [math.sqrt(sum((v - m) ** 2 for v in col) / n) for col, m in zip(zip(*X_train), means)]
    Z = [[(v - m) / s for v, m, s in zip(x, means, deviations)] for x in [*X_train, *X_test]]
    K = linear_kernel(Z, Z[:n]) if gamma is None else rbf_kernel(Z, Z[:n], gamma)
    alpha = solve_dual(K[:n], y_train, C)
    b = intercept(K[:n], y_train, alpha, C)
    return alpha, b, decision_values(K[n:], y_train, alpha, b)
