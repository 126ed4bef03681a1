"""Library routines throughout. k-means stops when the centres do, and EM runs from every start."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, softmax


def squared_distances(X, centres):
    return cdist(X, centres, "sqeuclidean")


def assign(X, centres):
    return cdist(X, centres).argmin(axis=1).astype(np.int32)


def refit(X, labels, centres):
    return np.array([X[labels == k].mean(axis=0) if k in labels else c for k, c in enumerate(centres)], float)


def cost(X, labels, centres):
    return squared_distances(X, centres)[np.arange(len(X)), labels].sum()


def kmeans(X, centres, max_steps):
    for _ in range(max_steps):
        old, centres = centres, refit(X, assign(X, centres), centres)
        if np.allclose(old, centres):
            break
    return centres, assign(X, centres)


def kmeans_plus_plus(X, K, rng):
    centres = rng.permutation(X)[:1]
    for _ in range(K - 1):
        odds = squared_distances(X, centres).min(axis=1)
        centres = np.vstack([X[rng.multinomial(1, odds / odds.sum()).argmax()], centres])
    return centres


def best_kmeans(X, starts, max_steps):
    runs = (kmeans(X, start[::-1], max_steps) for start in starts)
    return min(runs, key=lambda run: cost(X, run[1], run[0]))


def log_gaussian(X, mean, covariance):
    squares = cdist(X, [mean], "mahalanobis", VI=np.linalg.inv(covariance))[:, 0] ** 2
    return -0.5 * (squares + np.linalg.slogdet(2 * np.pi * covariance).logabsdet)


def log_joint(X, model):
    return np.array([np.log(w) + log_gaussian(X, mean, S) for w, mean, S in zip(*model)]).T


def responsibilities(X, model):
    return softmax(log_joint(X, model), axis=1)


def log_likelihood(X, model):
    return logsumexp(log_joint(X, model), axis=1).sum()


def m_step(X, R, floor):
    means = np.array([np.average(X, axis=0, weights=r) for r in R.T])
    covariances = [np.cov(X, rowvar=False, aweights=r, bias=True) + floor * np.eye(X.shape[1]) for r in R.T]
    return R.mean(axis=0), means, np.array(covariances)


def fit_mixture(X, model, steps, floor):
    models = [model]
    for _ in range(steps):
        models.append(m_step(X, responsibilities(X, models[-1]), floor))
    return models[-1], [log_likelihood(X, model) for model in models]


def fit_gda(X, labels, K, floor):
    classes = [X[labels == k] for k in range(K)]
    means = np.array([members.mean(axis=0) for members in classes])
    scatters = np.array([(members - mean).T @ (members - mean) for members, mean in zip(classes, means)])
    sizes = np.bincount(labels)
    return sizes / len(X), means, scatters / sizes[:, None, None] + floor * np.eye(X.shape[1])


def classify(X, model):
    return responsibilities(X, model).argmax(axis=1)


def cluster(X, starts, steps, floor):
    labellings = [kmeans(X, start, 100)[1] for start in starts]
    fits = [fit_mixture(X, fit_gda(X, labels, starts.shape[1], floor), steps, floor) for labels in labellings]
    return max(fits, key=lambda fit: fit[1][-1])[0]
