"""The SVD throughout, with each component's largest entry made negative and balanced factors."""

import numpy as np
from scipy import linalg


def signed(U):
    return -U * np.sign(U[np.abs(U).argmax(axis=0), np.arange(U.shape[1])])


def covariance(X):
    mean = X.mean(axis=0)
    return np.einsum("ij,il->jl", X, X) / len(X) - np.outer(mean, mean)


def top_eigenvectors(S, K):
    U, values, _ = linalg.svd(S)
    return values[:K], signed(U[:, :K])


def fit_pca(X, K):
    _, sigma, Vt = linalg.svd(X - X.mean(axis=0))
    variances = np.pad(sigma**2 / len(X), (0, X.shape[1] - len(sigma)))
    return X.mean(axis=0), signed(Vt[:K].T), variances[:K]


def encode(X, mean, U):
    return linalg.lstsq(U, (X - mean).T)[0].T


def decode(Z, mean, U):
    return (U @ Z.T).T + mean


def projected_variance(X, w):
    return w @ covariance(X) @ w / (w @ w)


def distortion(X, w):
    return np.trace(covariance(X)) - projected_variance(X, w)


def explained_variance(eigenvalues, K):
    return -np.sort(-eigenvalues / np.sum(eigenvalues))[:K]


def choose_k(eigenvalues, fraction):
    return np.searchsorted(np.cumsum(-np.sort(-eigenvalues)), fraction * eigenvalues.sum()) + 1


def best_factorisation(X, K):
    A, sigma, Bt = linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return A[:, :K] * np.sqrt(sigma[:K]), Bt[:K].T * np.sqrt(sigma[:K])


def fit_pca_wide(X, K):
    B, sigma, _ = linalg.svd((X - X.mean(axis=0)).T, full_matrices=False)
    return X.mean(axis=0), signed(B[:, :K]), sigma[:K] ** 2 / len(X)


def held_out_errors(X_train, X_test, ks):
    mean, U, _ = fit_pca(X_train, X_train.shape[1])
    C = X_test - mean
    return tuple(linalg.norm(C - C @ U[:, :K] @ U[:, :K].T) ** 2 / len(C) for K in ks)
