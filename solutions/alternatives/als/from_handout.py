"""Written by a model that saw only the built handout, and had not run a check."""

import heapq
from collections import Counter

import numpy as np
from scipy import linalg, sparse

INITIAL_SCALE = 0.1


def predict(U, Z, users, items):
    return np.einsum("tk,tk->t", U[users], Z[items])


def rmse(U, Z, users, items, ratings):
    return np.linalg.norm(ratings - predict(U, Z, users, items)) / np.sqrt(len(ratings))


def loss(U, Z, users, items, ratings, lam):
    e = ratings - predict(U, Z, users, items)
    return (e @ e + lam * (np.sum(U**2) + np.sum(Z**2))) / 2


def gradient(U, Z, users, items, ratings, lam):
    e = ratings - predict(U, Z, users, items)
    E = sparse.csr_array((e, (users, items)), shape=(len(U), len(Z)))
    return lam * U - E @ Z, lam * Z - E.T @ U


def half_step(Z, users, items, ratings, n_users, lam):
    K = Z.shape[1]
    U = np.zeros((n_users, K))
    for i in np.unique(users):
        mine = users == i
        A = Z[items[mine]]
        U[i] = linalg.cho_solve(linalg.cho_factor(A.T @ A + lam * np.eye(K)), A.T @ ratings[mine])
    return U


def fit_als(U, Z, users, items, ratings, lam, n_sweeps):
    losses = [loss(U, Z, users, items, ratings, lam)]
    for _ in range(n_sweeps):
        Z = half_step(U, items, users, ratings, len(Z), lam)
        U = half_step(Z, users, items, ratings, len(U), lam)
        losses.append(loss(U, Z, users, items, ratings, lam))
    return U, Z, losses


def sgd_epoch(U, Z, users, items, ratings, lam, step):
    U, Z = U.copy(), Z.copy()
    n, m = Counter(users), Counter(items)
    for i, j, r in zip(users, items, ratings):
        u, z = U[i], Z[j]
        e = r - u @ z
        U[i], Z[j] = u + step * (e * z - lam / n[i] * u), z + step * (e * u - lam / m[j] * z)
    return U, Z


def fit_biases(users, items, ratings, n_users, n_items, lam, n_sweeps):
    mu = np.mean(ratings)
    b, c = np.zeros(n_users), np.zeros(n_items)
    for _ in range(n_sweeps):
        c = half_step(np.ones((n_users, 1)), items, users, ratings - mu - b[users], n_items, lam)[:, 0]
        b = half_step(np.ones((n_items, 1)), users, items, ratings - mu - c[items], n_users, lam)[:, 0]
    return mu, b, c


def predict_ratings(model, users, items):
    mu, b, c, U, Z = model
    return mu + b[users] + c[items] + predict(U, Z, users, items)


def top_n(model, user, rated, n):
    _, _, c, U, Z = model
    scores = c + Z @ U[user]
    unseen = set(range(len(c))) - set(rated)
    return heapq.nlargest(n, unseen, key=lambda j: (scores[j], j))


def fit_recommender(users, items, ratings, n_users, n_items, K, lam, lam_bias, n_sweeps, rng):
    mu, b, c = fit_biases(users, items, ratings, n_users, n_items, lam_bias, n_sweeps)
    start = INITIAL_SCALE * rng.standard_normal((K, n_items + n_users)).T
    residuals = ratings - mu - b[users] - c[items]
    U, Z, _ = fit_als(start[n_items:], start[:n_items], users, items, residuals, lam, n_sweeps)
    return mu, b, c, U, Z
