"""Written by a model that saw only the built handout, and had not run a check."""

import math

import numpy as np


def empirical_risk(predictions, y, loss):
    return float(np.mean([loss[truth, guess] for truth, guess in zip(y, np.ravel(predictions))]))


def true_risk(h, joint, loss):
    return float(sum(joint[x] @ loss[:, guess] for x, guess in enumerate(h)))


def bayes_classifier(eta, negative):
    return np.array([1 if p >= 0.5 else negative for p in eta])


def bayes_error(p_x, eta):
    return float(sum(p * min(e, 1 - e) for p, e in zip(p_x, eta)))


def erm(predictions, y, loss):
    best, least = None, math.inf
    for k, row in enumerate(predictions):
        risk = empirical_risk(row, y, loss)
        if risk <= least:
            best, least = k, risk
    return best, least


def memorise(X_train, y_train, X):
    seen = {tuple(x): label for x, label in zip(X_train, y_train)}
    return np.array([seen.get(tuple(x), 0) for x in X])


def fit_rectangle(X, y):
    tasty = X[y == 1]
    if len(tasty) == 0:
        return None
    colour, softness = tasty.T
    return np.array([colour.min(), colour.max(), softness.min(), softness.max()])


def predict_rectangle(rectangle, X):
    if rectangle is None:
        return np.zeros(len(X), dtype=int)
    left, right, bottom, top = rectangle
    return np.array([int(left <= a <= right and bottom <= b <= top) for a, b in X])


def _area(left, right, bottom, top):
    return max(0.0, right - left) * max(0.0, top - bottom)


def rectangle_error(rectangle, target):
    if rectangle is None:
        return float(_area(*target))
    low, high = np.maximum(rectangle, target), np.minimum(rectangle, target)
    return float(_area(*rectangle) + _area(*target) - 2 * _area(low[0], high[1], low[2], high[3]))


def realisable_sample_size(n_hypotheses, epsilon, delta):
    return math.ceil((math.log(n_hypotheses) - math.log(delta)) / epsilon)


def realisable_epsilon(n_hypotheses, m, delta):
    return (math.log(n_hypotheses) - math.log(delta)) / m


def failure_bounds(n_hypotheses, m, epsilon):
    size = math.log(n_hypotheses)
    return math.exp(min(0, size + m * math.log(1 - epsilon))), math.exp(min(0, size - epsilon * m))


def failure_rate(H, f, p_x, m, epsilon, trials, rng):
    wrong = f != H
    bad = wrong[wrong @ p_x > epsilon]
    failures = 0
    for _ in range(trials):
        seen = rng.multinomial(m, p_x) > 0
        if not bad[:, seen].any(axis=1).all():
            failures += 1
    return failures / trials


def uniform_deviation(n_hypotheses, m, delta):
    return math.sqrt((math.log(2 * n_hypotheses) - math.log(delta)) / (2 * m))


def agnostic_sample_size(n_hypotheses, epsilon, delta):
    return math.ceil(2 * (math.log(2 * n_hypotheses) - math.log(delta)) / epsilon**2)


def _stump_errors(X, y, thresholds):
    errors = {}
    for theta in thresholds:
        rates = ((theta <= X) != (y == 1)[:, None]).mean(axis=0)
        for j, rate in enumerate(rates):
            errors[j, float(theta), -1] = 1 - rate
            errors[j, float(theta), 1] = rate
    return errors


def best_stump(X, y, thresholds):
    errors = _stump_errors(X, y, thresholds)
    return min(errors, key=errors.get)


def gap_and_bound(X_train, y_train, X_test, y_test, thresholds, delta):
    train = _stump_errors(X_train, y_train, thresholds)
    test = _stump_errors(X_test, y_test, thresholds)
    gap = max(abs(train[stump] - test[stump]) for stump in train)
    m, d = X_train.shape
    return float(gap), uniform_deviation(2 * d * len(thresholds), m, delta)
