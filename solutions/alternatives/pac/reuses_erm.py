"""Builds on the earlier answers, uses decimals for the bounds, and gives booleans for 0 and 1."""

import math
from decimal import Decimal
from itertools import product

import numpy as np

ZERO_ONE = 1 - np.eye(2)


def empirical_risk(predictions, y, loss):
    one_hot = np.eye(len(loss))
    return np.einsum("ia,ab,ib", one_hot[y], loss, one_hot[predictions.flatten()]) / len(y)


def true_risk(h, joint, loss):
    return np.trace(joint @ loss[:, h])


def bayes_classifier(eta, negative):
    return np.array([1, negative])[np.argmax([eta, 1 - eta], axis=0)]


def bayes_error(p_x, eta):
    return true_risk(bayes_classifier(eta, 0), np.column_stack([p_x * (1 - eta), p_x * eta]), ZERO_ONE)


def erm(predictions, y, loss):
    risk, index = min((empirical_risk(row, y, loss), i) for i, row in enumerate(predictions))
    return index, risk


def memorise(X_train, y_train, X):
    tasty = X_train[y_train == 1].tolist()
    return np.array([x in tasty for x in X.tolist()])


def fit_rectangle(X, y):
    tasty = X[y.astype(bool)]
    if len(tasty):
        (left, bottom), (right, top) = tasty.min(axis=0), tasty.max(axis=0)
        return left, right, bottom, top


def predict_rectangle(rectangle, X):
    if rectangle is None:
        return [False] * len(X)
    return np.all((X - rectangle[::2]) * (X - rectangle[1::2]) <= 0, axis=1)


def rectangle_error(rectangle, target):
    a, b = (np.zeros(4) if rectangle is None else rectangle).reshape(2, 2), target.reshape(2, 2)
    shared = np.clip(a, b[:, :1], b[:, 1:])
    return np.diff(a).prod() + np.diff(b).prod() - 2 * np.diff(shared).prod()


def realisable_sample_size(n_hypotheses, epsilon, delta):
    return math.ceil((n_hypotheses / Decimal(delta)).ln() / Decimal(epsilon))


def realisable_epsilon(n_hypotheses, m, delta):
    return float((n_hypotheses / Decimal(delta)).ln() / m)


def failure_bounds(n_hypotheses, m, epsilon):
    epsilon = Decimal(epsilon)
    return tuple(float(min(1, n_hypotheses * p)) for p in ((1 - epsilon) ** m, (-epsilon * m).exp()))


def failure_rate(H, f, p_x, m, epsilon, trials, rng):
    joint = np.eye(2)[f] * p_x[:, None]
    bad = H[[true_risk(h, joint, ZERO_ONE) > epsilon for h in H]]
    if len(bad) == 0:
        return 0
    samples = np.searchsorted(np.cumsum(p_x)[:-1], rng.random((m, trials))).T
    return np.mean([erm(bad[:, sample], f[sample], ZERO_ONE)[1] == 0 for sample in samples])


def uniform_deviation(n_hypotheses, m, delta):
    return float(((2 * n_hypotheses / Decimal(delta)).ln() / (2 * m)).sqrt())


def agnostic_sample_size(n_hypotheses, epsilon, delta):
    return math.ceil(2 * (2 * n_hypotheses / Decimal(delta)).ln() / Decimal(epsilon) ** 2)


def all_stumps(X, thresholds):
    stumps = list(product(range(X.shape[1]), sorted(thresholds), (-1, 1)))
    return stumps, np.array([(X[:, j] >= theta) == (s == 1) for j, theta, s in stumps], dtype=int)


def best_stump(X, y, thresholds):
    stumps, predictions = all_stumps(X, thresholds)
    return stumps[erm(predictions, (y + 1) // 2, ZERO_ONE)[0]]


def gap_and_bound(X_train, y_train, X_test, y_test, thresholds, delta):
    train, test = (
        np.array([empirical_risk(row, (y + 1) // 2, ZERO_ONE) for row in all_stumps(X, thresholds)[1]])
        for X, y in [(X_train, y_train), (X_test, y_test)]
    )
    return (train - test).max(), uniform_deviation(len(train), len(y_train), delta)
