"""Items before users, least squares on a stacked system, biases as half-steps, and rotated factors."""

import heapq

import numpy as np


def predict(U, Z, users, items):
    return np.einsum("tk,tk->t", U[users], Z[items])


def rmse(U, Z, users, items, ratings):
    return np.linalg.norm(predict(U, Z, users, items) - ratings) / np.sqrt(ratings.size)


def loss(U, Z, users, items, ratings, lam):
    return (
        ratings.size * rmse(U, Z, users, items, ratings) ** 2 + lam * np.linalg.norm(np.vstack([U, Z])) ** 2
    ) / 2


def gradient(U, Z, users, items, ratings, lam):
    excess = predict(U, Z, users, items) - ratings
    dU = [excess[users == i] @ Z[items[users == i]] for i in range(len(U))]
    dZ = [excess[items == j] @ U[users[items == j]] for j in range(len(Z))]
    return np.array(dU) + lam * U, np.array(dZ) + lam * Z


def half_step(Z, users, items, ratings, n_users, lam):
    K = Z.shape[1]
    U = np.zeros((n_users, K))
    for i in np.unique(users):
        design = np.vstack([Z[items[users == i]], np.sqrt(lam) * np.eye(K)])
        U[i] = np.linalg.lstsq(design, np.append(ratings[users == i], np.zeros(K)), rcond=None)[0]
    return U


def fit_als(U, Z, users, items, ratings, lam, n_sweeps):
    losses = np.full(n_sweeps + 1, loss(U, Z, users, items, ratings, lam))
    for sweep in range(n_sweeps):
        Z = half_step(U, items, users, ratings, len(Z), lam)
        U = half_step(Z, users, items, ratings, len(U), lam)
        losses[sweep + 1] = loss(U, Z, users, items, ratings, lam)
    rotation = np.linalg.eigh(Z.T @ Z)[1]
    return U @ rotation, Z @ rotation, losses


def sgd_epoch(U, Z, users, items, ratings, lam, step):
    U, Z = np.array(U), np.array(Z)
    for t, (i, j) in enumerate(zip(users, items)):
        dU, dZ = gradient(U, Z, users[[t]], items[[t]], ratings[[t]], 0.0)
        Z[j] -= step * (dZ[j] + lam * Z[j] / np.sum(items == j))
        U[i] -= step * (dU[i] + lam * U[i] / np.sum(users == i))
    return U, Z


def fit_biases(users, items, ratings, n_users, n_items, lam, n_sweeps):
    mu, b = np.mean(ratings), np.zeros(n_users)
    for _ in range(n_sweeps):
        c = half_step(np.ones((n_users, 1)), items, users, ratings - mu - b[users], n_items, lam)[:, 0]
        b = half_step(np.ones((n_items, 1)), users, items, ratings - mu - c[items], n_users, lam)[:, 0]
    return mu, b, c


def predict_ratings(model, users, items):
    mu, b, c, U, Z = model
    return predict(np.c_[U, b + mu, np.ones(len(U))], np.c_[Z, np.ones(len(Z)), c], users, items)


def top_n(model, user, rated, n):
    _, _, c, U, Z = model
    return heapq.nlargest(n, set(range(len(c))) - set(rated), key=(c + Z @ U[user]).__getitem__)


def fit_recommender(users, items, ratings, n_users, n_items, K, lam, lam_bias, n_sweeps, rng):
    biases = fit_biases(users, items, ratings, n_users, n_items, lam_bias, n_sweeps)
    U, Z = np.split(0.1 * rng.standard_normal((K, n_users + n_items)).T, [n_users])
    left = ratings - predict_ratings((*biases, 0 * U, 0 * Z), users, items)
    return biases + fit_als(U, Z, users, items, left, lam, n_sweeps)[:2]
