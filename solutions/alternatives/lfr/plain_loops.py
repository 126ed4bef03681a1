"""Loops and lists, with Newton's method for logistic regression and backtracking descent for LFR."""

import math

import numpy as np


def listed(*values):
    return [np.asarray(value, dtype=float).tolist() for value in values]


def mean(values):
    values = list(values)
    return sum(values) / len(values)


def dot(a, b):
    return sum(p * q for p, q in zip(a, b))


def sigmoid(z):
    return 1 / (1 + math.exp(-z)) if z >= 0 else math.exp(z) / (1 + math.exp(z))


def cross_entropy(z, t):
    return max(z, 0) + math.log1p(math.exp(-abs(z))) - t * z


def discrimination(y, s):
    y, s = listed(y, s)
    return abs(mean(v for v, g in zip(y, s) if g) - mean(v for v, g in zip(y, s) if not g))


def error_gaps(y, t, s):
    people = list(zip(*listed(y, t, s)))
    gaps = []
    for target in (1, 0):
        rates = [mean(p[0] for p in people if p[1:] == (target, group)) for group in (0, 1)]
        gaps.append(max(rates) - min(rates))
    return [gaps[0], max(gaps), discrimination([p[0] != p[1] for p in people], s)]


def calibration_gaps(y, t, s, bins):
    cells = {}
    for score, target, group in zip(*listed(y, t, s)):
        b = max(b for b in range(bins) if b / bins <= score)
        cells.setdefault((b, group), []).append((score, target))
    rate = {key: mean(p[1] for p in cell) for key, cell in cells.items()}
    weak = [abs(rate[b, 0] - rate[b, 1]) for b in range(bins) if (b, 0) in rate and (b, 1) in rate]
    return [max(weak, default=0), max(abs(mean(a - b for a, b in cell)) for cell in cells.values())]


def consistency(X, y, k):
    X, y = listed(X, y)
    total = 0
    for i, x in enumerate(X):
        others = sorted((math.dist(x, other), -j) for j, other in enumerate(X) if j != i)
        total += abs(y[i] - mean(y[-j] for _, j in others[:k]))
    return 1 - total / len(X)


def logistic_loss(X, t, w, lam):
    X, t, w = listed(X, t, w)
    loss, gradient = lam * dot(w, w) / 2, [lam * v for v in w]
    for x, target in zip(X, t):
        z = dot(x, w)
        loss += cross_entropy(z, target) / len(X)
        for j, value in enumerate(x):
            gradient[j] += (sigmoid(z) - target) * value / len(X)
    return [loss, gradient]


def fit_logistic(X, t, lam):
    w = np.zeros(X.shape[1])
    for _ in range(12):
        hessian = lam * np.eye(len(w))
        for x in X:
            y = sigmoid(dot(x, w))
            hessian += y * (1 - y) * np.outer(x, x) / len(X)
        w -= np.linalg.solve(hessian, logistic_loss(X, t, w, lam)[1])
    return w.tolist()


def memberships(X, mu, beta):
    X, mu = listed(X, mu)
    R = []
    for x in X:
        squares = [math.dist(x, m) ** 2 for m in mu]
        weights = [math.exp(beta * (min(squares) - square)) for square in squares]
        R.append([weight / sum(weights) for weight in weights])
    return R


def predict(R, w):
    return [sigmoid(dot(r, w)) for r in R]


def predict_linear(R, w):
    return [dot(r, map(sigmoid, w)) for r in R]


def membership_gaps(R, s):
    return [
        mean(v for v, g in zip(column, s) if not g) - mean(v for v, g in zip(column, s) if g)
        for column in zip(*R)
    ]


def lfr_losses(X, t, s, mu, w, beta):
    R = memberships(np.array(X), np.array(mu), beta)
    X, t, s, mu, w, R = listed(X, t, s, mu, w, R)
    return [
        mean(math.dist(x, [dot(r, column) for column in zip(*mu)]) ** 2 for x, r in zip(X, R)),
        mean(cross_entropy(dot(r, w), target) for r, target in zip(R, t)),
        mean(map(abs, membership_gaps(R, s))),
    ]


def lfr_gradients(X, t, s, mu, w, beta, lambdas):
    R = memberships(np.array(X), np.array(mu), beta)
    X, t, s, mu, w, R = listed(X, t, s, mu, w, R)
    n, K, n1 = len(X), len(mu), sum(s)
    slopes = [1 if gap >= 0 else -1 for gap in membership_gaps(R, s)]  # another subgradient at 0
    d_mu, d_w = [[0.0] * len(m) for m in mu], [0.0] * K
    for x, target, group, r in zip(X, t, s, R):
        e = [2 * lambdas[0] / n * (dot(r, column) - value) for column, value in zip(zip(*mu), x)]
        miss = lambdas[1] / n * (sigmoid(dot(r, w)) - target)
        share = lambdas[2] / K * (-1 / n1 if group else 1 / (n - n1))
        g = [dot(e, mu[k]) + miss * w[k] + share * slopes[k] for k in range(K)]
        average = dot(r, g)
        for k in range(K):
            d_w[k] += miss * r[k]
            for j in range(len(x)):
                d_mu[k][j] += r[k] * (e[j] + 2 * beta * (g[k] - average) * (x[j] - mu[k][j]))
    return [d_mu, d_w]


def fit_lfr(X, t, s, mu, w, beta, lambdas):
    def total(point):
        return dot(lambdas, lfr_losses(X, t, s, *point, beta))

    point, steps = [mu, w], [1.0, 4.0]
    loss = total(point)
    for _ in range(40):
        for half in (0, 1):
            gradient = np.array(lfr_gradients(X, t, s, *point, beta, lambdas)[half])
            for _ in range(6):
                trial = list(point)
                trial[half] = point[half] - steps[half] * gradient
                trial[1] = np.clip(trial[1], -5, 5)
                if (value := total(trial)) <= loss:
                    point, loss, steps[half] = trial, value, steps[half] * 1.4
                    break
                steps[half] /= 2
    return listed(*point)


def trade_off(train, validation, mu, w, beta, settings):
    X, t, s = validation
    results = []
    for lambdas in settings:
        prototypes, weights = fit_lfr(*train, mu, w, beta, lambdas)
        said = [int(dot(r, weights) >= 0) for r in memberships(X, np.array(prototypes), beta)]
        accuracy = mean(a == b for a, b in zip(said, t.tolist()))
        results.append([prototypes, weights, accuracy, discrimination(np.array(said), s)])
    return results


def choose(accuracies, discriminations, limit):
    ranks = [
        (1, a, i) if d <= limit else (0, -d, i) for i, (a, d) in enumerate(zip(accuracies, discriminations))
    ]
    return max(ranks)[2]
