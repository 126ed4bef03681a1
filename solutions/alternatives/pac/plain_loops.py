"""Loops and lists. Ties go to the last minimiser, and points are drawn one at a time."""

import math


def empirical_risk(predictions, y, loss):
    total = 0.0
    for guess, label in zip(predictions.flatten(), y):
        total += loss[label][guess]
    return total / len(y)


def true_risk(h, joint, loss):
    return sum(p * loss[y][h[x]] for x, row in enumerate(joint) for y, p in enumerate(row))


def bayes_classifier(eta, negative):
    return [negative if p < 0.5 else 1 for p in eta]


def bayes_error(p_x, eta):
    return sum(p * (1 - q if label else q) for p, q, label in zip(p_x, eta, bayes_classifier(eta, 0)))


def erm(predictions, y, loss):
    best = [None, math.inf]
    for index, row in enumerate(predictions):
        risk = empirical_risk(row, y, loss)
        if risk <= best[1]:
            best = [index, risk]
    return best


def memorise(X_train, y_train, X):
    return [next((label for seen, label in zip(X_train, y_train) if list(seen) == list(x)), 0) for x in X]


def fit_rectangle(X, y):
    tasty = [x for x, label in zip(X, y) if label]
    return [end(x[j] for x in tasty) for j in (0, 1) for end in (min, max)] if tasty else None


def predict_rectangle(r, X):
    return [int(r is not None and r[0] <= a <= r[1] and r[2] <= b <= r[3]) for a, b in X]


def rectangle_error(r, t):
    error = (t[1] - t[0]) * (t[3] - t[2])
    if r is not None:
        error += (r[1] - r[0]) * (r[3] - r[2])
        width, height = min(r[1], t[1]) - max(r[0], t[0]), min(r[3], t[3]) - max(r[2], t[2])
        if width > 0 and height > 0:
            error -= 2 * width * height
    return error


def realisable_sample_size(n_hypotheses, epsilon, delta):
    m = 1
    while realisable_epsilon(n_hypotheses, m, delta) > epsilon:
        m += 1
    return m


def realisable_epsilon(n_hypotheses, m, delta):
    return (math.log(n_hypotheses) + math.log(1 / delta)) / m


def failure_bounds(n_hypotheses, m, epsilon):
    logs = [math.log(n_hypotheses) + m * step for step in (math.log(1 - epsilon), -epsilon)]
    return [1 if value > 0 else math.exp(value) for value in logs]


def failure_rate(H, f, p_x, m, epsilon, trials, rng):
    failures = 0
    for _ in range(trials):
        sample = [rng.choice(len(f), p=p_x) for _ in range(m)]
        for h in H:
            error = sum(p for p, guess, label in zip(p_x, h, f) if guess != label)
            if error > epsilon and all(h[x] == f[x] for x in sample):
                failures += 1
                break
    return failures / trials


def uniform_deviation(n_hypotheses, m, delta):
    return ((math.log(2) + math.log(n_hypotheses) + math.log(1 / delta)) / 2 / m) ** 0.5


def agnostic_sample_size(n_hypotheses, epsilon, delta):
    return math.ceil((2 * uniform_deviation(n_hypotheses, 1, delta) / epsilon) ** 2)


def stump_errors(X, y, thresholds):
    errors = {}
    for j in range(X.shape[1]):
        for theta in thresholds:
            for s in (1, -1):
                wrong = sum((s if X[i, j] >= theta else -s) != y[i] for i in range(len(y)))
                errors[j, theta, s] = wrong / len(y)
    return errors


def best_stump(X, y, thresholds):
    errors = stump_errors(X, y, thresholds)
    return list(min(reversed(errors), key=errors.get))


def gap_and_bound(X_train, y_train, X_test, y_test, thresholds, delta):
    train, test = stump_errors(X_train, y_train, thresholds), stump_errors(X_test, y_test, thresholds)
    return [max(abs(train[h] - test[h]) for h in train), uniform_deviation(len(train), len(y_train), delta)]
