"""Written by a model that saw only the built handout, and had not run a check."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import logsumexp


def squared_distances(X, centres):
    X = np.asarray(X, dtype=float)
    return np.stack([((X - c) ** 2).sum(axis=1) for c in centres], axis=1)


def assign(X, centres):
    d = squared_distances(X, centres)
    return d.shape[1] - 1 - d[:, ::-1].argmin(axis=1)  # ties go to the last centre


def refit(X, labels, centres):
    new = np.array(centres, dtype=float)
    for k in set(labels.tolist()):
        new[k] = X[labels == k].mean(axis=0)
    return new


def cost(X, labels, centres):
    return float(sum(row[k] for row, k in zip(squared_distances(X, centres), labels)))


def kmeans(X, centres, max_steps):
    labels = assign(X, centres)
    for _ in range(max_steps):
        centres = refit(X, labels, centres)
        old, labels = labels, assign(X, centres)
        if (old == labels).all():
            break
    return centres, labels


def kmeans_plus_plus(X, K, rng):
    # An exponential race: row i wins with probability proportional to its weight.
    weight = np.ones(len(X))
    chosen = []
    for _ in range(K):
        chosen.append(int(np.argmax(weight / rng.exponential(size=len(X)))))
        weight = squared_distances(X, X[chosen]).min(axis=1)
    return X[sorted(chosen)]


def best_kmeans(X, starts, max_steps):
    runs = [kmeans(X, start, max_steps) for start in starts]
    return min(reversed(runs), key=lambda run: cost(X, run[1], run[0]))


def log_gaussian(X, mean, covariance):
    L = np.linalg.cholesky(covariance)
    z = solve_triangular(L, (X - mean).T, lower=True)
    return -0.5 * (len(mean) * np.log(2 * np.pi) + (z**2).sum(axis=0)) - np.log(np.diag(L)).sum()


def log_joint(X, model):
    return np.column_stack([np.log(w) + log_gaussian(X, m, c) for w, m, c in zip(*model)])


def responsibilities(X, model):
    a = log_joint(X, model)
    return np.exp(a - logsumexp(a, axis=1, keepdims=True))


def log_likelihood(X, model):
    return np.logaddexp.reduce(log_joint(X, model), axis=1).sum()


def m_step(X, R, floor):
    means, covariances = [], []
    for r in R.T:
        mean = np.average(X, axis=0, weights=r)
        offsets = X - mean
        means.append(mean)
        covariances.append((r * offsets.T) @ offsets / r.sum() + floor * np.eye(X.shape[1]))
    return R.mean(axis=0), np.array(means), np.array(covariances)


def fit_mixture(X, model, steps, floor):
    history = [log_likelihood(X, model)]
    for _ in range(steps):
        model = m_step(X, responsibilities(X, model), floor)
        history.append(log_likelihood(X, model))
    return model, history


def fit_gda(X, labels, K, floor):
    return m_step(X, np.eye(K)[labels], floor)


def classify(X, model):
    return log_joint(X, model).argmax(axis=1)


def cluster(X, starts, steps, floor):
    centres, labels = best_kmeans(X, starts, 100)
    return fit_mixture(X, fit_gda(X, labels, len(centres), floor), steps, floor)[0]
