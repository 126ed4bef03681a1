"""Expanded squares, one-hot matrices and eigenvectors. Draws are races, and clusters come back reversed."""

import numpy as np


def squared_distances(X, centres):
    return np.maximum((X**2).sum(axis=1)[:, None] - 2 * X @ centres.T + (centres**2).sum(axis=1), 0)


def assign(X, centres):
    return np.argmax(X @ centres.T - (centres**2).sum(axis=1) / 2, axis=1)


def refit(X, labels, centres):
    R = labels[:, None] == np.arange(len(centres))
    sizes = R.sum(axis=0)[:, None]
    return np.where(sizes > 0, R.T @ X / np.maximum(sizes, 1), centres)


def cost(X, labels, centres):
    return np.linalg.norm(X - np.eye(len(centres))[labels] @ centres) ** 2


def kmeans(X, centres, max_steps):
    for _ in range(max_steps):
        centres = refit(X, assign(X, centres), centres)
    return centres, assign(X, centres)


def kmeans_plus_plus(X, K, rng):
    clocks = rng.exponential(size=(K, len(X)))
    centres = X[[clocks[0].argmin()]]
    for clock in clocks[1:]:
        centres = np.vstack([centres, X[np.argmax(squared_distances(X, centres).min(axis=1) / clock)]])
    return np.unique(centres, axis=0)


def best_kmeans(X, starts, max_steps):
    runs = [kmeans(X, start, max_steps) for start in starts]
    centres, labels = sorted(runs, key=lambda run: -cost(X, run[1], run[0]))[-1]
    return centres[::-1], len(centres) - 1 - labels


def log_gaussian(X, mean, covariance):
    variances, axes = np.linalg.eigh(covariance)
    return -(((X - mean) @ axes) ** 2 / variances + np.log(2 * np.pi * variances)).sum(axis=1) / 2


def log_joint(X, model):
    weights, means, covariances = model
    offsets = X[:, None] - means
    squares = np.einsum("nki,kij,nkj->nk", offsets, np.linalg.inv(covariances), offsets)
    return np.log(weights) - (squares + np.linalg.slogdet(2 * np.pi * covariances)[1]) / 2


def responsibilities(X, model):
    A = log_joint(X, model)
    shifted = np.exp(A - A.max(axis=1, keepdims=True))
    return shifted / shifted.sum(axis=1, keepdims=True)


def log_likelihood(X, model):
    return np.sum(log_joint(X, model).max(axis=1) - np.log(responsibilities(X, model).max(axis=1)))


def m_step(X, R, floor):
    shares = R / (R.sum(axis=0) + 10 * np.finfo(float).eps)
    means = shares.T @ X
    covariances = np.einsum("nk,ni,nj->kij", shares, X, X) - np.einsum("ki,kj->kij", means, means)
    return R.sum(axis=0) / R.sum(), means, covariances + floor * np.identity(X.shape[1])


def fit_mixture(X, model, steps, floor):
    if steps == 0:
        return model, np.array([log_likelihood(X, model)])
    last, history = fit_mixture(X, m_step(X, responsibilities(X, model), floor), steps - 1, floor)
    return last, np.append(log_likelihood(X, model), history)


def fit_gda(X, labels, K, floor):
    return m_step(X, labels[:, None] == np.arange(K), floor)


def classify(X, model):
    return np.argsort(log_joint(X, model), axis=1)[:, -1]


def cluster(X, starts, steps, floor):
    centres, labels = best_kmeans(X, starts, 100)
    return fit_mixture(X, fit_gda(X, labels, len(centres), floor), 3 * steps, floor)[0]
