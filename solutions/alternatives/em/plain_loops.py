"""Loops and lists, with no numpy. Ties go to the last of the best."""

import math


def squared_distance(x, y):
    return sum((x[j] - y[j]) ** 2 for j in range(len(x)))


def squared_distances(X, centres):
    return [[squared_distance(x, centre) for centre in centres] for x in X]


def assign(X, centres):
    return [max(k for k in range(len(row)) if row[k] == min(row)) for row in squared_distances(X, centres)]


def refit(X, labels, centres):
    moved = []
    for k, old in enumerate(centres):
        members = [x for x, label in zip(X, labels) if label == k]
        moved.append([sum(feature) / len(members) for feature in zip(*members)] if members else list(old))
    return moved


def cost(X, labels, centres):
    return sum(squared_distance(x, centres[k]) for x, k in zip(X, labels))


def kmeans(X, centres, max_steps):
    previous = None
    for _ in range(max_steps):
        labels = assign(X, centres)
        if labels == previous:
            break
        centres, previous = refit(X, labels, centres), labels
    return [centres, assign(X, centres)]


def kmeans_plus_plus(X, K, rng):
    centres, odds = [], [1] * len(X)
    for _ in range(K):
        remaining, i = rng.random() * sum(odds), 0
        while remaining >= odds[i]:
            remaining -= odds[i]
            i += 1
        centres.append(list(X[i]))
        odds = [min(row) for row in squared_distances(X, centres)]
    return centres


def best_kmeans(X, starts, max_steps):
    lowest = math.inf
    for start in starts:
        centres, labels = kmeans(X, start, max_steps)
        if cost(X, labels, centres) <= lowest:
            lowest, best = cost(X, labels, centres), (centres, labels)
    return best


def log_gaussian(X, mean, covariance):
    D = len(mean)
    L = [[0.0] * D for _ in range(D)]
    for i in range(D):
        for j in range(i + 1):
            rest = covariance[i][j] - sum(L[i][l] * L[j][l] for l in range(j))
            L[i][j] = math.sqrt(rest) if i == j else rest / L[j][j]
    logs = []
    for x in X:
        z = []
        for i in range(D):
            z.append((x[i] - mean[i] - sum(L[i][j] * z[j] for j in range(i))) / L[i][i])
        logs.append(-sum(z[i] ** 2 / 2 + math.log(L[i][i] * math.sqrt(2 * math.pi)) for i in range(D)))
    return logs


def log_joint(X, model):
    columns = [[math.log(w) + log for log in log_gaussian(X, mean, S)] for w, mean, S in zip(*model)]
    return [list(row) for row in zip(*columns)]


def log_sum_exp(row):
    return max(row) + math.log(sum(math.exp(a - max(row)) for a in row))


def responsibilities(X, model):
    return [[math.exp(a - log_sum_exp(row)) for a in row] for row in log_joint(X, model)]


def log_likelihood(X, model):
    return sum(log_sum_exp(row) for row in log_joint(X, model))


def m_step(X, R, floor):
    N, D = len(X), len(X[0])
    weights, means, covariances = [], [], []
    for k in range(len(R[0])):
        count = sum(R[i][k] for i in range(N))
        mean = [sum(R[i][k] * X[i][j] for i in range(N)) / count for j in range(D)]
        S = [[floor * (j == l) for l in range(D)] for j in range(D)]
        for i in range(N):
            for j in range(D):
                for l in range(D):
                    S[j][l] += R[i][k] * (X[i][j] - mean[j]) * (X[i][l] - mean[l]) / count
        weights.append(count / N)
        means.append(mean)
        covariances.append(S)
    return [weights, means, covariances]


def fit_mixture(X, model, steps, floor):
    history = []
    for _ in range(steps):
        history.append(log_likelihood(X, model))
        model = m_step(X, responsibilities(X, model), floor)
    return model, [*history, log_likelihood(X, model)]


def fit_gda(X, labels, K, floor):
    return m_step(X, [[float(label == k) for k in range(K)] for label in labels], floor)


def classify(X, model):
    return [max(k for k in range(len(row)) if row[k] == max(row)) for row in log_joint(X, model)]


def cluster(X, starts, steps, floor):
    _, labels = best_kmeans(X, starts, 100)
    return fit_mixture(X, fit_gda(X, labels, len(starts[0]), floor), steps, floor)[0]
