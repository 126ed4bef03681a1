"""Written by a model that saw only the built handout, and had not run a check."""

import numpy as np
import scipy.linalg


def covariance(X):
    centred = X - X.mean(axis=0)
    return sum(np.outer(row, row) for row in centred) / len(X)


def top_eigenvectors(S, K):
    values, vectors = scipy.linalg.eigh(S)
    order = np.argsort(-values)[:K]
    return values[order], vectors[:, order]


def fit_pca(X, K):
    variances, U = top_eigenvectors(covariance(X), K)
    return X.mean(axis=0), U, variances


def encode(X, mean, U):
    return (X - mean) @ U


def decode(Z, mean, U):
    return [mean + U @ z for z in Z]


def projected_variance(X, w):
    return np.var(X @ w) / (w @ w)


def distortion(X, w):
    return X.var(axis=0).sum() - projected_variance(X, w)


def explained_variance(eigenvalues, K):
    return np.sort(eigenvalues)[::-1][:K] / eigenvalues.sum()


def choose_k(eigenvalues, fraction):
    explained = 0.0
    for k, share in enumerate(explained_variance(eigenvalues, len(eigenvalues)), start=1):
        explained += share
        if explained >= fraction:
            return k
    return len(eigenvalues)


def best_factorisation(X, K):
    A, sigma, Bt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    root = np.sqrt(sigma[:K])
    return A[:, :K] * root, Bt[:K].T * root


def fit_pca_wide(X, K):
    mean = X.mean(axis=0)
    centred = X - mean
    variances, A = top_eigenvectors(centred @ centred.T / len(X), K)
    return mean, centred.T @ A / np.sqrt(len(X) * variances), variances


def held_out_errors(X_train, X_test, ks):
    mean, U, _ = fit_pca(X_train, X_train.shape[1])
    errors = []
    for k in ks:
        rebuilt = decode(encode(X_test, mean, U[:, :k]), mean, U[:, :k])
        errors.append(((X_test - rebuilt) ** 2).sum() / len(X_test))
    return errors
