"""Loops and lists, with numpy only for the eigenvalue problem."""

import math

import numpy as np


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


def columns(A):
    return [list(column) for column in zip(*A)]


def centre(X):
    mean = [sum(column) / len(X) for column in columns(X)]
    return mean, [[x - m for x, m in zip(row, mean)] for row in X]


def covariance(X):
    _, C = centre(X)
    N, D = len(X), len(X[0])
    S = [[0.0] * D for _ in range(D)]
    for i in range(N):
        for j in range(D):
            for l in range(D):
                S[j][l] += C[i][j] * C[i][l] / N
    return S


def top_eigenvectors(S, K):
    values, vectors = np.linalg.eigh(S)
    order = sorted(range(len(S)), key=lambda k: -values[k])[:K]
    return [float(values[k]) for k in order], [[float(row[k]) for k in order] for row in vectors]


def fit_pca(X, K):
    variances, U = top_eigenvectors(covariance(X), K)
    return [centre(X)[0], U, variances]


def encode(X, mean, U):
    return [[dot([x - m for x, m in zip(row, mean)], u) for u in columns(U)] for row in X]


def decode(Z, mean, U):
    return [[m + dot(z, weights) for m, weights in zip(mean, U)] for z in Z]


def projected_variance(X, w):
    return sum(dot(row, w) ** 2 for row in centre(X)[1]) / dot(w, w) / len(X)


def distortion(X, w):
    mean, U = centre(X)[0], [[x / math.hypot(*w)] for x in w]
    return sum(math.dist(x, y) ** 2 for x, y in zip(X, decode(encode(X, mean, U), mean, U))) / len(X)


def explained_variance(eigenvalues, K):
    return [value / sum(eigenvalues) for value in sorted(eigenvalues, reverse=True)[:K]]


def choose_k(eigenvalues, fraction):
    K = 1
    while sum(explained_variance(eigenvalues, K)) < fraction:
        K += 1
    return K


def best_factorisation(X, K):
    mean, U, _ = fit_pca(X, K)
    return encode(X, mean, U), U


def fit_pca_wide(X, K):
    mean, C = centre(X)
    variances, A = top_eigenvectors([[dot(a, b) / len(X) for b in C] for a in C], K)
    weights = [[x / math.sqrt(len(X) * variance) for x in a] for a, variance in zip(columns(A), variances)]
    return mean, [[dot(feature, a) for a in weights] for feature in columns(C)], variances


def held_out_errors(X_train, X_test, ks):
    errors = []
    for K in ks:
        mean, U, _ = fit_pca(X_train, K)
        rebuilt = decode(encode(X_test, mean, U), mean, U)
        errors.append(sum(math.dist(x, y) ** 2 for x, y in zip(X_test, rebuilt)) / len(X_test))
    return errors
