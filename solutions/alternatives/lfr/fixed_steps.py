"""Broadcasting and numpy alone, with the handout's plain gradient steps in place of an optimiser."""

import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-np.clip(z, -500, 500)))


def discrimination(y, s):
    return abs(np.average(y, weights=s) - np.average(y, weights=1 - s))


def error_gaps(y, t, s):
    def rate(group, target):
        return np.average(y, weights=(s == group) & (t == target))

    gaps = [abs(rate(0, target) - rate(1, target)) for target in (0, 1)]
    return gaps[1], max(gaps), discrimination(np.abs(y - t), s)


def calibration_gaps(y, t, s, bins):
    index = np.digitize(y, np.linspace(0, 1, bins + 1)[1:-1])
    weak, strong = [0], []
    for b in np.unique(index):
        cells = [(index == b) & (s == group) for group in np.unique(s[index == b])]
        weak.append(np.ptp([t[cell].mean() for cell in cells]))
        strong += [abs((t - y)[cell].mean()) for cell in cells]
    return max(weak), max(strong)


def consistency(X, y, k):
    errors = []
    for i in range(len(X)):
        squares = ((np.delete(X, i, axis=0) - X[i]) ** 2).sum(axis=1)
        errors.append(y[i] - np.delete(y, i)[np.argpartition(squares, k - 1)[:k]].mean())
    return 1 - np.mean(np.abs(errors))


def logistic_loss(X, t, w, lam):
    z = X.dot(w)
    losses = t * np.logaddexp(0, -z) + (1 - t) * np.logaddexp(0, z)
    return losses.mean() + lam * w.dot(w) / 2, ((sigmoid(z) - t)[:, None] * X).mean(axis=0) + lam * w


def fit_logistic(X, t, lam):
    w, step = np.zeros(X.shape[1]), 1 / (np.sum(X**2) / (4 * len(X)) + lam)
    while True:
        gradient = logistic_loss(X, t, w, lam)[1]
        if gradient.dot(gradient) <= 2e-4 * lam:
            return w
        w -= step * gradient


def memberships(X, mu, beta):
    squares = ((X[:, None, :] - mu[None, :, :]) ** 2).sum(axis=2)
    weights = np.exp(-beta * (squares - squares.min(axis=1)[:, None]))
    return weights / weights.sum(axis=1)[:, None]


def predict(R, w):
    return sigmoid(R.dot(w))


def predict_linear(R, w):
    return predict(np.eye(len(w)), w).dot(R.T)


def lfr_losses(X, t, s, mu, w, beta):
    R = memberships(X, mu, beta)
    y = predict(R, w)
    gaps = np.average(R, axis=0, weights=s) - np.average(R, axis=0, weights=1 - s)
    return ((R.dot(mu) - X) ** 2).sum(axis=1).mean(), -np.log(1 - np.abs(t - y)).mean(), np.abs(gaps).mean()


def lfr_gradients(X, t, s, mu, w, beta, lambdas):
    R = memberships(X, mu, beta)
    errors, misses = R.dot(mu) - X, predict(R, w) - t
    shares = np.where(s, 1 / s.mean(), -1 / (1 - s.mean()))

    def pull_back(G):
        A = R * G - R * (R * G).sum(axis=1)[:, None]
        return np.array([(2 * beta * A[:, [k]] * (X - mu[k])).mean(axis=0) for k in range(len(mu))])

    terms = [
        pull_back(2 * errors.dot(mu.T)) + 2 * R.T.dot(errors) / len(X),
        pull_back(misses[:, None] * w),
        pull_back(shares[:, None] * np.sign(shares.dot(R)) / len(mu)),
    ]
    return sum(weight * term for weight, term in zip(lambdas, terms)), lambdas[1] * misses.dot(R) / len(X)


def fit_lfr(X, t, s, mu, w, beta, lambdas, rounds=200):
    for i in range(rounds):
        mu = mu - 0.5 * (1 - i / rounds) * lfr_gradients(X, t, s, mu, w, beta, lambdas)[0]
        w = np.clip(w - 4 * lfr_gradients(X, t, s, mu, w, beta, lambdas)[1], -5, 5)
    return mu, w


def trade_off(train, validation, mu, w, beta, settings):
    models = [fit_lfr(*train, mu.copy(), w.copy(), beta, lambdas) for lambdas in settings]
    X, t, s = validation
    said = [np.where(predict(memberships(X, m, beta), v) < 0.5, 0, 1) for m, v in models]
    return [(*model, (y == t).sum() / len(t), discrimination(y, s)) for model, y in zip(models, said)]


def choose(accuracies, discriminations, limit):
    for i in np.argsort(accuracies)[::-1]:
        if discriminations[i] <= limit:
            return i
    return discriminations.argmin()
