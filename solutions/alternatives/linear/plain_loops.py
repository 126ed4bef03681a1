"""Loops and lists, with guards in the logarithms and denominators where the handout allows them."""

import math
from collections import Counter

import numpy as np


def dot(a, b):
    return sum(x * z for x, z in zip(a, b))


def polynomial_features(x, degree):
    return [[value**j for j in range(degree + 1)] for value in x]


def least_squares(Phi, y):
    return list(np.linalg.pinv(Phi, rcond=1e-12) @ y)


def ridge_objective(Phi, y, w, lam):
    return sum((dot(row, w) - t) ** 2 for row, t in zip(Phi, y)) / (2 * len(y)) + lam * dot(w[1:], w[1:]) / 2


def ridge(Phi, y, lam):
    columns = np.transpose(Phi)
    A = [[dot(a, b) / len(y) for b in columns] for a in columns]
    for j in range(1, len(A)):
        A[j][j] += lam
    return list(np.linalg.inv(A) @ [dot(a, y) / len(y) for a in columns])


def log_likelihood(Phi, y, w, variance):
    total = 0.0
    for row, t in zip(Phi, y):
        total -= math.log(math.sqrt(2 * math.pi * variance) + 1e-8) + (t - dot(row, w)) ** 2 / (2 * variance)
    return total


def maximum_likelihood(Phi, y):
    w = least_squares(Phi, y)
    return [w, 2 * ridge_objective(Phi, y, w, 0)]


def map_weights(Phi, y, noise_variance, prior_variance):
    return ridge(Phi, y, noise_variance / (len(y) * prior_variance + 1e-8))


def from_errors(Phi, errors, w, lam):
    return [dot(column, errors) / len(errors) + (lam * w[j] if j else 0) for j, column in enumerate(Phi.T)]


def ridge_gradient(Phi, y, w, lam):
    return from_errors(Phi, [dot(row, w) - t for row, t in zip(Phi, y)], w, lam)


def descend(Phi, y, w0, lam, step, n_steps):
    path = [list(w0)]
    while len(path) <= n_steps:
        gradient = ridge_gradient(Phi, y, np.array(path[-1]), lam)
        path.append([weight - step * slope for weight, slope in zip(path[-1], gradient)])
    return path


def logistic_loss(Phi, y, w, lam):
    total, errors = 0.0, []
    for row, label in zip(Phi, y):
        z = dot(row, w)
        total += max(z, 0) + math.log(1 + math.exp(-abs(z))) - label * z
        errors.append((1 + math.tanh(z / 2)) / 2 - label)
    return total / len(y) + lam * dot(w[1:], w[1:]) / 2, from_errors(Phi, errors, w, lam)


def minimise(loss, w):
    """Halves the step until the loss falls enough, and tries a longer one next time."""
    step = 1.0
    value, gradient = loss(w)
    while np.abs(gradient).max() > 1e-4:
        trial = w - step * np.array(gradient)
        new_value, new_gradient = loss(trial)
        if new_value <= value - step * np.sum(np.square(gradient)) / 2:
            w, value, gradient, step = trial, new_value, new_gradient, 1.5 * step
        else:
            step /= 2
    return w.tolist()


def fit_logistic(Phi, y, lam):
    return minimise(lambda w: logistic_loss(Phi, y, w, lam), np.ones(len(Phi[0])))


def softmax(scores):
    rows = [[math.exp(z - max(row)) for z in row] for row in scores]
    return [[power / (sum(row) + 1e-8) for power in row] for row in rows]


def softmax_loss(Phi, y, W, lam):
    scores = [[dot(row, column) for column in W.T] for row in Phi]
    total, errors = 0.0, softmax(scores)
    for row, label, error in zip(scores, y, errors):
        total += max(row) + math.log(sum(math.exp(z - max(row)) for z in row) + 1e-8) - row[label]
        error[label] -= 1
    columns = [from_errors(Phi, own, w, lam) for own, w in zip(zip(*errors), W.T)]
    return total / len(y) + lam * sum(dot(row, row) for row in W[1:]) / 2, list(zip(*columns))


def fit_softmax(Phi, y, n_classes, lam):
    return minimise(lambda W: softmax_loss(Phi, y, W, lam), np.ones((len(Phi[0]), n_classes)))


def fit_naive_bayes(X, y, n_classes, alpha):
    groups = [[row for row, label in zip(X, y) if label == c] for c in range(n_classes)]
    theta = [[(sum(ones) + alpha) / (len(rows) + 2 * alpha + 1e-8) for ones in zip(*rows)] for rows in groups]
    return [len(rows) / len(y) for rows in groups], theta


def naive_bayes_posterior(X, priors, theta):
    def log_joint(x, c):
        chances = [priors[c]] + [t if present else 1 - t for present, t in zip(x, theta[c])]
        return sum(math.log(chance + 1e-8) for chance in chances)

    return softmax(np.array([[log_joint(x, c) for c in range(len(priors))] for x in X]))


def nearest_neighbours(X_train, y_train, X, k):
    labels = []
    for x in X:
        ranked = sorted((math.dist(x, point), int(label)) for point, label in zip(X_train, y_train))
        labels.append(Counter(label for _, label in ranked[:k]).most_common(1)[0][0])
    return labels


def design_matrix(X_train, X):
    means = [sum(column) / len(column) for column in X_train.T]
    spreads = [math.sqrt(sum((c - m) ** 2) / len(c) + 1e-8) for c, m in zip(X_train.T, means)]
    return [[1] + [(value - m) / s for value, m, s in zip(row, means, spreads)] for row in X]


def cross_validate(X, y, folds, lams):
    errors = []
    for lam in lams:
        total = 0.0
        for fold in set(folds):
            train = [i for i in range(len(y)) if folds[i] != fold]
            Phi = np.array(design_matrix(X[train], X))
            w = ridge(Phi[train], y[train], lam)
            total += sum((dot(Phi[i], w) - y[i]) ** 2 for i in range(len(y)) if folds[i] == fold)
        errors.append(total / len(y))
    return errors
