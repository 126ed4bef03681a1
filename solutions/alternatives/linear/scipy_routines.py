"""scipy's solvers, densities and trees. Ridge is least squares with extra rows, and ties go high."""

import numpy as np
from scipy import linalg, optimize, spatial, special


def polynomial_features(x, degree):
    return np.polynomial.polynomial.polyvander(x, degree)


def least_squares(Phi, y):
    return linalg.lstsq(Phi, y, cond=1e-10, lapack_driver="gelsy")[0]


def extended(Phi, y, lam):
    rows = np.sqrt(len(y) * lam) * np.eye(Phi.shape[1])[1:]
    return np.vstack([Phi, rows]), np.pad(y, (0, len(rows)))


def ridge_objective(Phi, y, w, lam):
    A, b = extended(Phi, y, lam)
    return linalg.norm(A @ w - b) ** 2 / (2 * len(y))


def ridge(Phi, y, lam):
    return least_squares(*extended(Phi, y, lam))


def log_likelihood(Phi, y, w, variance):
    z = (y - Phi @ w) / np.sqrt(variance)
    return np.sum(-(z**2) / 2 - np.log(np.sqrt(2 * np.pi * variance)))


def maximum_likelihood(Phi, y):
    w = linalg.solve(Phi.T @ Phi, Phi.T @ y)
    return w, np.var(y - Phi @ w)


def map_weights(Phi, y, noise_variance, prior_variance):
    precision = np.diag(np.arange(Phi.shape[1]) > 0) / prior_variance + Phi.T @ Phi / noise_variance
    return linalg.solve(precision, Phi.T @ y / noise_variance)


def ridge_gradient(Phi, y, w, lam):
    A, b = extended(Phi, y, lam)
    return (A @ w - b) @ A / len(y)


def descend(Phi, y, w0, lam, step, n_steps):
    path = np.tile(w0, (n_steps + 1, 1))
    for t in range(n_steps):
        path[t + 1] = path[t] - step * ridge_gradient(Phi, y, path[t], lam)
    return path


def logistic_loss(Phi, y, w, lam):
    signs, slopes = 2 * y - 1, np.r_[0, w[1:]]
    margins = signs * (Phi @ w)
    loss = -special.log_expit(margins).mean() + lam * slopes @ slopes / 2
    return loss, lam * slopes - (signs * special.expit(-margins)) @ Phi / len(y)


def minimise(loss, shape):
    def flat(v):
        value, gradient = loss(v.reshape(shape))
        return value, np.ravel(gradient)

    return optimize.minimize(flat, np.ones(shape).ravel(), jac=True, method="BFGS").x.reshape(shape)


def fit_logistic(Phi, y, lam):
    return minimise(lambda w: logistic_loss(Phi, y, w, lam), Phi.shape[1])


def softmax(scores):
    return special.softmax(scores, axis=1)


def softmax_loss(Phi, y, W, lam):
    logs, rows = special.log_softmax(Phi @ W, axis=1), np.arange(len(y))
    errors, slopes = np.exp(logs), np.vstack([0 * W[:1], W[1:]])
    errors[rows, y] -= 1
    return lam * np.sum(slopes**2) / 2 - logs[rows, y].mean(), Phi.T @ errors / len(y) + lam * slopes


def fit_softmax(Phi, y, n_classes, lam):
    return minimise(lambda W: softmax_loss(Phi, y, W, lam), (Phi.shape[1], n_classes))


def fit_naive_bayes(X, y, n_classes, alpha):
    ones, zeros = (np.array([A[y == c].sum(axis=0) + alpha for c in range(n_classes)]) for A in (X, 1 - X))
    return np.bincount(y) / len(y), ones / (ones + zeros)


def naive_bayes_posterior(X, priors, theta):
    return softmax(X @ special.logit(theta).T + np.log1p(-theta).sum(axis=1) + np.log(priors))


def nearest_neighbours(X_train, y_train, X, k):
    votes = y_train[spatial.KDTree(X_train).query(X, range(1, k + 1))[1]]
    names = np.unique(y_train)[::-1]
    return names[np.sum(votes[:, :, None] == names, axis=1).argmax(axis=1)]


def design_matrix(X_train, X):
    return np.insert((X - X_train.mean(axis=0)) / np.sqrt(X_train.var(axis=0)), 0, 1, axis=1)


def cross_validate(X, y, folds, lams):
    predictions = np.empty((len(lams), len(y)))
    for fold in range(folds.max() + 1):
        train, test = X[folds != fold], X[folds == fold]
        weights = [ridge(design_matrix(train, train), y[folds != fold], lam) for lam in lams]
        predictions[:, folds == fold] = np.array(weights) @ design_matrix(train, test).T
    return np.mean((predictions - y) ** 2, axis=1)
