"""Whole tables with NaN for missing cells, Cholesky factors, and the two stages in opposite orders."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve


def table(users, items, ratings, N, M):
    R = np.full((N, M), np.nan)
    R[users, items] = ratings
    return R


def errors(U, Z, users, items, ratings):
    return table(users, items, ratings, len(U), len(Z)) - U @ Z.T


def predict(U, Z, users, items):
    return (U @ Z.T)[users, items]


def rmse(U, Z, users, items, ratings):
    return np.nanmean(errors(U, Z, users, items, ratings) ** 2) ** 0.5


def loss(U, Z, users, items, ratings, lam):
    return 0.5 * np.nansum(errors(U, Z, users, items, ratings) ** 2) + 0.5 * lam * np.trace(U.T @ U + Z.T @ Z)


def gradient(U, Z, users, items, ratings, lam):
    E = np.nan_to_num(errors(U, Z, users, items, ratings))
    return lam * U - E @ Z, lam * Z - E.T @ U


def half_step(Z, users, items, ratings, n_users, lam):
    rows = []
    for row in table(users, items, ratings, n_users, len(Z)):
        weighted = Z.T * np.isfinite(row)
        rows.append(
            cho_solve(cho_factor(weighted @ Z + lam * np.eye(Z.shape[1])), weighted @ np.nan_to_num(row))
        )
    return np.stack(rows)


def fit_als(U, Z, users, items, ratings, lam, n_sweeps):
    history = [(U, Z)]
    for _ in range(n_sweeps):
        U = half_step(history[-1][1], users, items, ratings, len(U), lam)
        history.append((U, half_step(U, items, users, ratings, len(Z), lam)))
    return (
        -history[-1][0],
        -history[-1][1],
        tuple(loss(*pair, users, items, ratings, lam) for pair in history),
    )


def sgd_epoch(U, Z, users, items, ratings, lam, step):
    rows, ends = np.vstack([U, Z]), np.c_[users, items + len(U)]
    counts = np.bincount(ends.ravel())
    for pair, rating in zip(ends, ratings):
        both = rows[pair]
        rows[pair] += step * (
            (rating - both.prod(axis=0).sum()) * both[::-1] - lam * both / counts[pair, None]
        )
    return rows[: len(U)], rows[len(U) :]


def fit_biases(users, items, ratings, n_users, n_items, lam, n_sweeps):
    R = table(users, items, ratings, n_users, n_items)
    mu, seen, b = np.nanmean(R), np.isfinite(R), np.zeros(n_users)
    for _ in range(n_sweeps):
        c = np.nansum(R - mu - b[:, None], axis=0) / (seen.sum(axis=0) + lam)
        b = np.nansum(R - mu - c, axis=1) / (seen.sum(axis=1) + lam)
    return mu, b, c


def predict_ratings(model, users, items):
    mu, b, c, U, Z = model
    return (mu + np.add.outer(b, c) + U @ Z.T)[users, items]


def top_n(model, user, rated, n):
    scores = predict_ratings(model, np.full(len(model[2]), user), np.arange(len(model[2])))
    scores[rated] = -np.inf
    return np.argsort(scores)[len(rated) :][::-1][:n].astype(np.int32)


def fit_recommender(users, items, ratings, n_users, n_items, K, lam, lam_bias, n_sweeps, rng):
    mu, b, c = fit_biases(users, items, ratings, n_users, n_items, lam_bias, n_sweeps)
    left, Z = ratings - (mu + np.add.outer(b, c))[users, items], rng.normal(0, 0.1, (n_items, K))
    for _ in range(n_sweeps):
        U = half_step(Z, users, items, left, n_users, lam)
        Z = half_step(U, items, users, left, n_items, lam)
    return mu, b, c, U, Z
