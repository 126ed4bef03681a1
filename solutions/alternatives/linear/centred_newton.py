"""Ridge by the SVD of the centred features, logistic regression by Newton's method, softmax with momentum."""

import numpy as np


def polynomial_features(x, degree):
    return np.cumprod(np.column_stack([np.ones_like(x)] + [x] * degree), axis=1)


def least_squares(Phi, y):
    """Not the shortest minimiser: a vector that Phi sends to 0 is added, where there is one."""
    _, sigma, Vt = np.linalg.svd(Phi)
    rank = np.sum(sigma > 1e-10 * sigma[0])
    return Vt[:rank].T @ (Vt[:rank] @ Phi.T @ y / sigma[:rank] ** 2) + Vt[rank:].sum(axis=0)


def mask(w):
    return (w.T * (np.arange(len(w)) > 0)).T


def ridge_objective(Phi, y, w, lam):
    errors = Phi @ w - y
    return (errors @ errors / len(y) + lam * mask(w) @ w) / 2


def ridge(Phi, y, lam):
    mean = Phi.mean(axis=0)
    A, sigma, Bt = np.linalg.svd(Phi - mean, full_matrices=False)
    w = Bt.T @ (sigma / (sigma**2 + len(y) * lam) * (A.T @ (y - y.mean())))
    w[0] = y.mean() - mean[1:] @ w[1:]
    return w


def log_likelihood(Phi, y, w, variance):
    return -len(y) * (np.log(2 * np.pi * variance) / 2 + ridge_objective(Phi, y, w, 0.0) / variance)


def maximum_likelihood(Phi, y):
    w = np.array(least_squares(Phi, y))
    return w, y @ (y - Phi @ w) / len(y)


def map_weights(Phi, y, noise_variance, prior_variance):
    return ridge(Phi, y, noise_variance / (len(y) * prior_variance))


def ridge_gradient(Phi, y, w, lam):
    return np.mean(Phi * (Phi @ w - y)[:, None], axis=0) + lam * mask(w)


def descend(Phi, y, w0, lam, step, n_steps):
    w, path = w0.copy(), [w0]
    for _ in range(n_steps):
        w -= step * ridge_gradient(Phi, y, w, lam)
        path.append(w.copy())
    return path


def logistic_loss(Phi, y, w, lam):
    loss, gradient = cross_entropy(Phi, y, np.column_stack([0 * w, w]), lam)
    return loss, gradient[:, 1]


def fit_logistic(Phi, y, lam):
    w = np.zeros(Phi.shape[1])
    for _ in range(12):
        p = 1 / (1 + np.exp(-Phi @ w))
        hessian = Phi.T * (p * (1 - p)) @ Phi / len(y) + lam * mask(np.eye(len(w)))
        w = w - np.linalg.solve(hessian, logistic_loss(Phi, y, w, lam)[1])
    return w


def log_softmax(scores):
    shifted = scores - scores.max(axis=1)[:, None]
    return shifted - np.log(np.exp(shifted).sum(axis=1))[:, None]


def cross_entropy(Phi, y, W, lam):
    logs, targets = log_softmax(Phi @ W), y[:, None] == np.arange(W.shape[1])
    loss = lam * np.sum(mask(W) ** 2) / 2 - logs[targets].mean()
    return loss, Phi.T @ (np.exp(logs) - targets) / len(y) + lam * mask(W)


def softmax(scores):
    return np.exp(log_softmax(scores))


def softmax_loss(Phi, y, W, lam):
    return cross_entropy(Phi, y, W, lam)


def fit_softmax(Phi, y, n_classes, lam):
    W = velocity = np.zeros((Phi.shape[1], n_classes))
    for _ in range(300):
        velocity = 0.8 * velocity - 0.3 * softmax_loss(Phi, y, W, lam)[1]
        W = W + velocity
    return W


def fit_naive_bayes(X, y, n_classes, alpha):
    counts, sizes = np.full((n_classes, X.shape[1]), alpha), np.bincount(y)
    np.add.at(counts, y, X)
    return sizes / sizes.sum(), (counts.T / (sizes + 2 * alpha)).T


def naive_bayes_posterior(X, priors, theta):
    return softmax(np.log(np.where(X[:, None], theta, 1 - theta)).sum(axis=2) + np.log(priors))


def nearest_neighbours(X_train, y_train, X, k):
    nearest = np.argpartition(np.sum(X_train**2, axis=1) - 2 * X @ X_train.T, k - 1, axis=1)[:, :k]
    return np.eye(y_train.max() + 1)[y_train[nearest]].sum(axis=1).argmax(axis=1).astype(float)


def design_matrix(X_train, X):
    return np.c_[np.ones(len(X)), (X - X_train.mean(axis=0)) / (X_train.std(axis=0) + 1e-8)]


def cross_validate(X, y, folds, lams):
    def total(test, lam):
        Phi = design_matrix(X[~test], X)
        return np.sum((y - Phi @ ridge(Phi[~test], y[~test], lam))[test] ** 2)

    return tuple(sum(total(folds == fold, lam) for fold in set(folds)) / len(y) for lam in lams)
