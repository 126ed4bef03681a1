"""Loops and lists throughout, with Gaussian elimination written out, and ties to the last item."""

import math


def dot(x, y):
    return sum(a * b for a, b in zip(x, y))


def predict(U, Z, users, items):
    return [dot(U[i], Z[j]) for i, j in zip(users, items)]


def squared_error(U, Z, users, items, ratings):
    return sum((r - p) ** 2 for r, p in zip(ratings, predict(U, Z, users, items)))


def rmse(U, Z, users, items, ratings):
    return math.sqrt(squared_error(U, Z, users, items, ratings) / len(ratings))


def loss(U, Z, users, items, ratings, lam):
    return 0.5 * squared_error(U, Z, users, items, ratings) + 0.5 * lam * sum(dot(x, x) for x in [*U, *Z])


def gradient(U, Z, users, items, ratings, lam):
    dU, dZ = [[lam * x for x in row] for row in U], [[lam * x for x in row] for row in Z]
    for i, j, r in zip(users, items, ratings):
        error = r - dot(U[i], Z[j])
        for k in range(len(U[i])):
            dU[i][k] -= error * Z[j][k]
            dZ[j][k] -= error * U[i][k]
    return [dU, dZ]


def eliminate(rows):
    for k in range(len(rows)):
        rows[k] = [x / rows[k][k] for x in rows[k]]
        for other in range(len(rows)):
            if other != k:
                rows[other] = [x - rows[other][k] * y for x, y in zip(rows[other], rows[k])]
    return [row[-1] for row in rows]


def half_step(Z, users, items, ratings, n_users, lam):
    K, Z = len(Z[0]), [[float(x) for x in row] for row in Z]
    systems = [[[lam * (k == l) for l in range(K + 1)] for k in range(K)] for _ in range(n_users)]
    for i, j, r in zip(users, items, ratings):
        for k in range(K):
            for l in range(K):
                systems[i][k][l] += Z[j][k] * Z[j][l]
            systems[i][k][K] += Z[j][k] * r
    return [eliminate(rows) for rows in systems]


def fit_als(U, Z, users, items, ratings, lam, n_sweeps):
    losses = [loss(U, Z, users, items, ratings, lam)]
    while len(losses) <= n_sweeps:
        U = half_step(Z, users, items, ratings, len(U), lam)
        Z = half_step(U, items, users, ratings, len(Z), lam)
        losses += [loss(U, Z, users, items, ratings, lam)]
    return [U, Z, losses]


def sgd_epoch(U, Z, users, items, ratings, lam, step):
    U, Z, users, items = [list(row) for row in U], [list(row) for row in Z], list(users), list(items)
    for i, j, r in zip(users, items, ratings):
        error = r - dot(U[i], Z[j])
        for k, (u, z) in enumerate(zip(U[i], Z[j])):
            U[i][k] = (1 - step * lam / users.count(i)) * u + step * error * z
            Z[j][k] = (1 - step * lam / items.count(j)) * z + step * error * u
    return U, Z


def shrunk_means(ids, values, size, lam):
    totals, counts = [0.0] * size, [lam] * size
    for i, value in zip(ids, values):
        totals[i] += value
        counts[i] += 1
    return [total / count for total, count in zip(totals, counts)]


def fit_biases(users, items, ratings, n_users, n_items, lam, n_sweeps):
    mu, c = sum(ratings) / len(ratings), [0.0] * n_items
    for _ in range(n_sweeps):
        b = shrunk_means(users, [r - mu - c[j] for j, r in zip(items, ratings)], n_users, lam)
        c = shrunk_means(items, [r - mu - b[i] for i, r in zip(users, ratings)], n_items, lam)
    return [mu, b, c]


def predict_ratings(model, users, items):
    mu, b, c, U, Z = model
    return [mu + b[i] + c[j] + dot(U[i], Z[j]) for i, j in zip(users, items)]


def top_n(model, user, rated, n):
    scored = [(predict_ratings(model, [user], [j])[0], j) for j in range(len(model[2])) if j not in rated]
    return [j for _, j in sorted(scored, reverse=True)[:n]]


def fit_recommender(users, items, ratings, n_users, n_items, K, lam, lam_bias, n_sweeps, rng):
    mu, b, c = fit_biases(users, items, ratings, n_users, n_items, lam_bias, n_sweeps)
    left = [r - mu - b[i] - c[j] for i, j, r in zip(users, items, ratings)]
    Z = [[rng.normal(0, 0.1) for _ in range(K)] for _ in range(n_items)]
    U = [[rng.normal(0, 0.1) for _ in range(K)] for _ in range(n_users)]
    return [mu, b, c, *fit_als(U, Z, users, items, left, lam, n_sweeps)[:2]]
