"""Counting tables, a k-d tree, explicit softmax Jacobians, and Adam with the prototypes reversed."""

import numpy as np
from scipy.spatial import KDTree
from scipy.special import log_expit, logsumexp


def sigmoid(z):
    return np.exp(log_expit(z))


def contrast(s):
    return (1 - s) / np.sum(1 - s) - s / np.sum(s)


def discrimination(y, s):
    return np.abs(contrast(s) @ y)


def error_gaps(y, t, s):
    counts = np.bincount((4 * s + 2 * t + y).astype(int), minlength=8).reshape(2, 2, 2)
    gaps = np.ptp(counts[:, :, 1] / counts.sum(axis=2), axis=0)
    return np.array([gaps[1], gaps.max(), np.ptp(np.einsum("gii->g", counts) / counts.sum(axis=(1, 2)))])


def calibration_gaps(y, t, s, bins):
    def table(values):
        return np.array([np.histogram(y[s == g], bins, (0, 1), weights=values[s == g])[0] for g in (0, 1)])

    counts = table(np.ones(len(y)))
    rates, scores = table(t) / np.maximum(counts, 1), table(y) / np.maximum(counts, 1)
    return np.max(np.ptp(rates, axis=0) * counts.all(axis=0)), np.abs(rates - scores).max()


def consistency(X, y, k):
    _, nearest = KDTree(X).query(X, k + 1)
    means = [y[row[row != i][:k]].mean() for i, row in enumerate(nearest)]
    return np.mean(1 - np.abs(y - means))


def logistic_loss(X, t, w, lam):
    signed = X * (2 * t - 1)[:, None]
    margins = signed @ w
    return 0.5 * lam * np.sum(w**2) - log_expit(margins).mean(), lam * w - sigmoid(-margins) @ signed / len(t)


def fit_logistic(X, t, lam):
    w, step = np.zeros(X.shape[1]), 1 / (np.linalg.norm(X, 2) ** 2 / (4 * len(X)) + lam)
    while np.sum((gradient := logistic_loss(X, t, w, lam)[1]) ** 2) > 2 * lam * 0.99e-4:
        w = w - step * gradient
    return w


def memberships(X, mu, beta):
    scores = beta * (2 * X @ mu.T - np.sum(mu**2, axis=1))
    return np.exp(scores - logsumexp(scores, axis=1, keepdims=True))


def predict(R, w):
    return (1 + np.tanh(np.einsum("ik,k->i", R, w) / 2)) / 2


def predict_linear(R, w):
    return np.sum(R / (1 + np.exp(-w)), axis=1)


def lfr_losses(X, t, s, mu, w, beta):
    R = memberships(X, mu, beta)
    y = np.clip(predict(R, w), 1e-12, 1 - 1e-12)
    parity = np.mean([discrimination(column, s) for column in R.T])
    return np.array([np.linalg.norm(R @ mu - X) ** 2 / len(X), -np.log(np.where(t, y, 1 - y)).mean(), parity])


def lfr_gradients(X, t, s, mu, w, beta, lambdas):
    R, c = memberships(X, mu, beta), contrast(s)
    d_fit = lambdas[0] * 2 * (R @ mu - X) / len(X)
    d_score = lambdas[1] * (predict(R, w) - t) / len(X)
    d_R = d_fit @ mu.T + d_score[:, None] * w + lambdas[2] * c[:, None] * np.where(c @ R > 0, 1, -1) / len(w)
    jacobians = R[:, :, None] * (np.eye(len(w)) - R[:, None, :])
    d_exponent = np.einsum("ij,ijk->ik", d_R, jacobians)
    return R.T @ d_fit + np.einsum("ik,ikd->kd", d_exponent, 2 * beta * (X[:, None] - mu)), d_score @ R


def fit_lfr(X, t, s, mu, w, beta, lambdas, rounds=120):
    point, first, second = [mu, w], [0, 0], [0, 0]
    for i in range(1, rounds + 1):
        for half in (1, 0):
            g = np.asarray(lfr_gradients(X, t, s, *point, beta, lambdas)[half])
            first[half], second[half] = 0.9 * first[half] + 0.1 * g, 0.9 * second[half] + 0.1 * g**2
            direction = first[half] / np.sqrt((second[half] + 1e-16) * (1 - 0.9**i))
            point[half] = point[half] - 0.15 * (1 - i / rounds) * direction
            point[1] = point[1].clip(-5, 5)
    return point[0][::-1], point[1][::-1]


def trade_off(train, validation, mu, w, beta, settings):
    def run(lambdas):
        prototypes, weights = fit_lfr(*train, mu, w, beta, lambdas)
        said = predict(memberships(validation[0], prototypes, beta), weights) >= 0.5
        return (
            prototypes,
            weights,
            1 - np.abs(validation[1] - said).mean(),
            discrimination(said, validation[2]),
        )

    return tuple(map(run, settings))


def choose(accuracies, discriminations, limit):
    return np.lexsort((-accuracies, np.maximum(discriminations - limit, 0)))[0]
