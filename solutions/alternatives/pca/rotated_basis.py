"""Solves in a random basis, so signs and repeated eigenvectors come out differently, and uses QR."""

import numpy as np
from scipy.linalg import eigh


def covariance(X):
    differences = X[:, None, :] - X[None, :, :]
    return np.tensordot(differences, differences, axes=([0, 1], [0, 1])) / (2 * len(X) ** 2)


def top_eigenvectors(S, K):
    Q, _ = np.linalg.qr(np.random.default_rng(5).normal(size=S.shape))
    negated, V = eigh(-Q.T @ S @ Q)
    return -negated[:K], Q @ V[:, :K]


def fit_pca(X, K):
    variances, U = top_eigenvectors(covariance(X), K)
    return np.average(X, axis=0), -U, np.maximum(variances, 0)


def encode(X, mean, U):
    return X @ U - mean @ U


def decode(Z, mean, U):
    return np.einsum("nk,dk->nd", Z, U) + mean[None, :]


def projected_variance(X, w):
    return np.mean(encode(X, X.mean(axis=0), w[:, None] / np.sqrt(w @ w)) ** 2)


def distortion(X, w):
    away = np.eye(len(w)) - np.outer(w, w) / (w @ w)
    return (X @ away).var(axis=0).sum()


def explained_variance(eigenvalues, K):
    return eigenvalues[np.argsort(eigenvalues)[-K:]][::-1] / eigenvalues.sum()


def choose_k(eigenvalues, fraction):
    return np.argmax(explained_variance(eigenvalues, eigenvalues.size).cumsum() >= fraction) + 1


def best_factorisation(X, K):
    mean, U, _ = fit_pca(X, K)
    R = np.triu(np.full((K, K), 2.0))
    return encode(X, mean, U) @ R, U @ np.linalg.inv(R).T


def fit_pca_wide(X, K):
    Q, _ = np.linalg.qr(X.T)
    _, V, variances = fit_pca(X @ Q, K)
    return X.mean(axis=0), Q @ V, variances


def held_out_errors(X_train, X_test, ks):
    errors = np.zeros(len(ks))
    for i, K in enumerate(ks):
        rebuilt = X_train.mean(axis=0)
        if K:
            mean, U, _ = fit_pca(X_train, K)
            rebuilt = decode(encode(X_test, mean, U), mean, U)
        errors[i] = ((X_test - rebuilt) ** 2).sum(axis=1).mean()
    return errors
