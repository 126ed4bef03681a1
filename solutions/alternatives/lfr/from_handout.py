"""Written by a model that saw only the built handout, and had not run a check."""

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax

W_MAX = 5.0
ROUNDS = 4
STEPS = 40
PRECISE = {"gtol": 1e-7, "ftol": 0.0}


def discrimination(y, s):
    return float(abs(np.mean(y[s == 1]) - np.mean(y[s == 0])))


def error_gaps(y, t, s):
    true_gap = discrimination(y[t == 1], s[t == 1])
    false_gap = discrimination(y[t == 0], s[t == 0])
    return true_gap, max(true_gap, false_gap), discrimination(y == t, s)


def calibration_gaps(y, t, s, bins):
    weak = strong = 0.0
    for b in range(bins):
        inside = (b / bins <= y) & ((y < (b + 1) / bins) | (b == bins - 1))
        rates = []
        for group in (0, 1):
            cell = inside & (s == group)
            if cell.any():
                rates.append(t[cell].mean())
                strong = max(strong, abs(rates[-1] - y[cell].mean()))
        if len(rates) == 2:
            weak = max(weak, abs(rates[0] - rates[1]))
    return float(weak), float(strong)


def consistency(X, y, k):
    total = 0.0
    for i, x in enumerate(X):
        distances = np.linalg.norm(X - x, axis=1)
        distances[i] = np.inf
        total += abs(y[i] - y[np.argpartition(distances, k - 1)[:k]].mean())
    return float(1 - total / len(X))


def logistic_loss(X, t, w, lam):
    z = X @ w
    loss = np.mean(np.logaddexp(0, z) - t * z) + lam / 2 * (w @ w)
    return float(loss), X.T @ (expit(z) - t) / len(X) + lam * w


def fit_logistic(X, t, lam):
    """Newton's method with backtracking, and the handout's stopping rule."""
    w = np.zeros(X.shape[1])
    while True:
        loss, gradient = logistic_loss(X, t, w, lam)
        if gradient @ gradient <= 2 * lam * 1e-4:
            return w
        y = expit(X @ w)
        hessian = (X.T * (y * (1 - y))) @ X / len(X) + lam * np.eye(len(w))
        step = np.linalg.solve(hessian, gradient)
        while logistic_loss(X, t, w - step, lam)[0] > loss:
            step /= 2
        w = w - step


def memberships(X, mu, beta):
    return softmax(-beta * cdist(X, mu, "sqeuclidean"), axis=1)


def predict(R, w):
    return expit(R @ w)


def predict_linear(R, w):
    return R @ expit(w)


def _contrast(s):
    return np.where(s == 0, 1 / np.sum(s == 0), -1 / np.sum(s == 1))


def lfr_losses(X, t, s, mu, w, beta):
    R = memberships(X, mu, beta)
    reconstruction = np.sum((X - R @ mu) ** 2) / len(X)
    return float(reconstruction), logistic_loss(R, t, w, 0.0)[0], float(np.abs(_contrast(s) @ R).mean())


def lfr_gradients(X, t, s, mu, w, beta, lambdas):
    lam_r, lam_p, lam_d = lambdas
    N, K = len(X), len(mu)
    R, c = memberships(X, mu, beta), _contrast(s)
    residual = 2 * lam_r / N * (R @ mu - X)
    error = lam_p / N * (predict(R, w) - t)
    G = residual @ mu.T + np.outer(error, w) + lam_d / K * np.outer(c, np.where(c @ R >= 0, 1, -1))
    A = R * (G - np.sum(R * G, axis=1, keepdims=True))
    d_mu = np.array([2 * beta * A[:, k] @ (X - mu[k]) + R[:, k] @ residual for k in range(K)])
    return d_mu, error @ R


def _best_weights(R, t, w):
    bounds = [(-W_MAX, W_MAX)] * len(w)
    return minimize(lambda v: logistic_loss(R, t, v, 0.0), w, jac=True, method="L-BFGS-B", bounds=bounds).x


def fit_lfr(X, t, s, mu, w, beta, lambdas):
    """Alternate an exact solve for w with Adam steps on mu, whose size decays to 0."""
    rounds, steps = 10, 30
    mean, square, count = 0.0, 0.0, 0
    for _ in range(rounds):
        w = _best_weights(memberships(X, mu, beta), t, w)
        for _ in range(steps):
            gradient = lfr_gradients(X, t, s, mu, w, beta, lambdas)[0]
            rate = 0.05 * (1 - count / (rounds * steps))
            count += 1
            mean = 0.9 * mean + 0.1 * gradient
            square = 0.999 * square + 0.001 * gradient**2
            mu = mu - rate * mean / (1 - 0.9**count) / (np.sqrt(square / (1 - 0.999**count)) + 1e-8)
    return mu, _best_weights(memberships(X, mu, beta), t, w)


def trade_off(train, validation, mu, w, beta, settings):
    X, t, s = validation
    results = []
    for lambdas in settings:
        prototypes, weights = fit_lfr(*train, mu, w, beta, lambdas)
        decisions = predict(memberships(X, prototypes, beta), weights) >= 0.5
        results.append((prototypes, weights, float(np.mean(decisions == t)), discrimination(decisions, s)))
    return results


def choose(accuracies, discriminations, limit):
    allowed = [i for i, gap in enumerate(discriminations) if gap <= limit]
    if not allowed:
        return int(np.argmin(discriminations))
    return max(reversed(allowed), key=lambda i: accuracies[i])
