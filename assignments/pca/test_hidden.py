"""Checks against the reference, on seeded inputs.

An eigenvector is only as well defined as the gap around its eigenvalue. So the synthetic inputs are built
from a chosen spectrum whose distinct values are at least 10% apart, and no seed can give a near-tie.
"""

from functools import cache

import numpy as np
from pca_tools import challenge_error, load_digits, match_signs, read_points, split, suspect_component

from autograder.checkkit import array, close, equal, integers, keeps_arguments, parts, require


def orthonormal(rng, d, k):
    return np.linalg.qr(rng.normal(size=(d, k)))[0]


def spectrum(rng, size):
    """Well separated positive values, in random order."""
    return rng.permutation(rng.uniform(4, 9) * np.cumprod(rng.uniform(0.5, 0.9, size)))


def symmetric(rng, eigenvalues):
    Q = orthonormal(rng, len(eigenvalues), len(eigenvalues))
    S = Q * eigenvalues @ Q.T
    return (S + S.T) / 2


def cloud(rng, n, d):
    """Off-centre points whose covariance has the greatest rank possible, and a separated spectrum."""
    rank = min(n - 1, d)
    # Columns orthogonal to the vector of ones have mean 0.
    codes = np.linalg.qr(np.column_stack([np.ones(n), rng.normal(size=(n, rank))]))[0][:, 1:]
    return rng.normal(3, 2, d) + codes * np.sqrt(n * spectrum(rng, rank)) @ orthonormal(rng, d, rank).T


def same_columns(U, expected):
    U = array(U, expected.shape, "U")
    close(match_signs(U, expected), expected, "U, up to the sign of each column", atol=1e-6)


def same_model(answer, expected):
    mean, U, variances = parts(answer, "mean", "U", "variances")
    close(mean, expected[0], "the mean")
    close(variances, expected[2], "the variances")
    same_columns(U, expected[1])


def test_covariance__off_centre(student, reference, rng):
    """matches on off-centre data, tall, wide and square"""
    for n, d in [(9, 4), (3, 7), (5, 5)]:
        X = rng.normal(5, 2, size=(n, d))
        close(student.covariance(X), reference.covariance(X))


def test_covariance__thin(student, reference, rng):
    """handles one feature, and one point"""
    for n, d in [(8, 1), (1, 3)]:
        X = rng.normal(-4, 3, size=(n, d))
        close(student.covariance(X), reference.covariance(X))


def test_covariance__mixed_scales(student, reference, rng):
    """handles a constant feature and unequal scales, and leaves X as it was"""
    X = rng.normal(2, 1, size=(20, 4)) * [0.1, 30, 0, 1] + 7
    close(keeps_arguments(student.covariance, X), reference.covariance(X))


def test_eigenvectors__separated(student, reference, rng):
    """finds the top few eigenpairs in order"""
    for d, K, scale in [(7, 3, 1), (9, 5, 0.01), (4, 2, 1)]:
        S = symmetric(rng, scale * spectrum(rng, d))
        eigenvalues, U = parts(keeps_arguments(student.top_eigenvectors, S, K), "eigenvalues", "U")
        expected = reference.top_eigenvectors(S, K)
        close(eigenvalues, expected[0], "the eigenvalues")
        same_columns(U, expected[1])


def test_eigenvectors__one_and_all(student, reference, rng):
    """handles K = 1 and K = D"""
    for d, K in [(6, 1), (5, 5), (1, 1)]:
        S = symmetric(rng, spectrum(rng, d))
        eigenvalues, U = parts(student.top_eigenvectors(S, K), "eigenvalues", "U")
        expected = reference.top_eigenvectors(S, K)
        close(eigenvalues, expected[0], "the eigenvalues")
        same_columns(U, expected[1])


def are_eigenvectors(U, S, eigenvalues):
    K = len(eigenvalues)
    U = array(U, (len(S), K), "U")
    close(np.abs(U.T @ U), np.eye(K), "the size of each entry of U^T U", atol=1e-6)
    residuals = np.linalg.norm(S @ U - U * eigenvalues, axis=0)
    close(residuals, np.zeros(K), "the length of S u - lambda u for each column", atol=1e-5)


def test_eigenvectors__repeated(student, rng):
    """gives orthonormal eigenvectors when an eigenvalue repeats, or is zero"""
    # K = 3 cuts through the repeated eigenvalue, so even the subspace is a free choice.
    for K, rank in [(4, 6), (3, 6), (6, 4)]:
        expected = np.sort(spectrum(rng, 4))[[3, 2, 2, 2, 1, 0]] * (np.arange(6) < rank)
        S = symmetric(rng, expected)
        eigenvalues, U = parts(student.top_eigenvectors(S, K), "eigenvalues", "U")
        close(eigenvalues, expected[:K], "the eigenvalues")
        are_eigenvectors(U, S, expected[:K])


def test_components__off_centre(student, reference, rng):
    """fits off-centre data, and leaves X as it was"""
    for n, d, K, scale in [(30, 6, 3, 1), (12, 8, 4, 0.1)]:
        X = scale * cloud(rng, n, d)
        same_model(keeps_arguments(student.fit_pca, X, K), reference.fit_pca(X, K))


def test_components__any_shape(student, reference, rng):
    """handles K = 1, K = D, and square and wide data"""
    for n, d, K in [(10, 4, 1), (10, 4, 4), (6, 6, 3), (5, 8, 2)]:
        X = cloud(rng, n, d)
        same_model(student.fit_pca(X, K), reference.fit_pca(X, K))
    X = cloud(rng, 3, 6)  # more components than points: those beyond the rank are a free choice
    _, U, variances = parts(student.fit_pca(X, 5), "mean", "U", "variances")
    expected = reference.fit_pca(X, 5)[2]
    close(variances, expected, "the variances")
    are_eigenvectors(U, reference.covariance(X), expected)


def same_codes(student, reference, rng, n, d, K):
    X, Z = rng.normal(4, 2, size=(n, d)), rng.normal(1, 2, size=(n, K))
    mean, U = rng.normal(-2, 1, d), orthonormal(rng, d, K)
    close(keeps_arguments(student.encode, X, mean, U), reference.encode(X, mean, U), "the codes")
    close(keeps_arguments(student.decode, Z, mean, U), reference.decode(Z, mean, U), "the reconstructions")


def test_codes__new_points(student, reference, rng):
    """encodes and decodes points that the model was not fitted to"""
    same_codes(student, reference, rng, 9, 5, 3)
    same_codes(student, reference, rng, 4, 7, 2)


def test_codes__any_shape(student, reference, rng):
    """handles one point, one component, and N = D = K"""
    for n, d, K in [(1, 4, 2), (6, 3, 1), (4, 4, 4)]:
        same_codes(student, reference, rng, n, d, K)


def same_views(student, reference, X, w):
    variance = keeps_arguments(student.projected_variance, X, w)
    close(variance, reference.projected_variance(X, w), "the projected variance")
    close(keeps_arguments(student.distortion, X, w), reference.distortion(X, w), "the distortion")


def test_directions__unit(student, reference, rng):
    """measures both along unit vectors"""
    for n, d in [(15, 4), (5, 5), (3, 6)]:
        same_views(student, reference, cloud(rng, n, d), orthonormal(rng, d, 1)[:, 0])
    X, u = 1e-4 * cloud(rng, 6, 3), orthonormal(rng, 3, 1)[:, 0]  # small units, where rounding shows
    close(student.projected_variance(X, u), reference.projected_variance(X, u), "the variance", atol=1e-15)
    close(student.distortion(X, u), reference.distortion(X, u), "the distortion", atol=1e-15)


def test_directions__any_length(student, reference, rng):
    """ignores the length and sign of w"""
    X, u = cloud(rng, 12, 3), orthonormal(rng, 3, 1)[:, 0]
    for length in (7.0, -0.2):
        same_views(student, reference, X, length * u)


def test_explained__unsorted(student, reference, rng):
    """handles eigenvalues in any order"""
    for d, K in [(8, 3), (5, 5), (6, 1)]:
        eigenvalues = spectrum(rng, d)
        shares = keeps_arguments(student.explained_variance, eigenvalues, K)
        close(shares, reference.explained_variance(eigenvalues, K), "the shares")
        # Halfway between two cumulative shares, where rounding cannot change the count.
        largest = np.sort(eigenvalues)[::-1]
        fraction = float((largest[:K].sum() - largest[K - 1] / 2) / largest.sum())
        equal(keeps_arguments(student.choose_k, eigenvalues, fraction), K, "the number of components")


def test_explained__exact(student, rng):
    """handles zeros, ties, and a fraction that is met exactly"""
    # Whole numbers that sum to 64, so every share and every partial sum is exact in floating point.
    shift = int(rng.integers(1, 6))
    largest = np.array([30.0 + shift, 20.0 - shift, 6.0, 6.0, 2.0, 0.0, 0.0])
    eigenvalues = rng.permutation(largest)
    close(student.explained_variance(eigenvalues, 6), largest[:6] / 64, "the shares")
    for fraction, K in [((30 + shift) / 64, 1), (56 / 64, 3), (62 / 64, 4), (0.999, 5)]:
        equal(student.choose_k(eigenvalues, fraction), K, "the number of components")


def same_product(student, reference, X, K):
    Z, W = parts(keeps_arguments(student.best_factorisation, X, K), "Z", "W")
    product = array(Z, (X.shape[0], K), "Z") @ array(W, (X.shape[1], K), "W").T
    best_Z, best_W = reference.best_factorisation(X, K)
    close(product, best_Z @ best_W.T, "the product Z W^T", atol=1e-5)


def test_factorisation__low_rank(student, reference, rng):
    """gives the best product on tall and wide data"""
    for n, d, K in [(14, 6, 2), (6, 9, 3)]:
        same_product(student, reference, cloud(rng, n, d), K)


def test_factorisation__one_and_all(student, reference, rng):
    """handles K = 1 on square data, and is exact when K = D or K = N"""
    for n, d, K in [(5, 5, 1), (9, 4, 4)]:
        same_product(student, reference, cloud(rng, n, d), K)
    # Two points that differ in one feature, by a whole number: the second singular value is exactly 0.
    same_product(student, reference, rng.integers(1, 9, 3) + np.array([[0.0, 0, 0], [0, 4, 0]]), 2)


def test_wide__matches_pca(student, reference, rng):
    """agrees with fit_pca up to the full rank, and leaves X as it was"""
    for n, d, K, scale in [(7, 20, 3, 0.1), (5, 12, 4, 1), (4, 9, 1, 1)]:
        X = scale * cloud(rng, n, d)
        same_model(keeps_arguments(student.fit_pca_wide, X, K), reference.fit_pca(X, K))


def test_wide__too_wide_for_a_covariance(student, reference, rng):
    """handles 15,000 features, whose covariance would take 1.8 GB"""
    X = cloud(rng, 4, 15_000)
    same_model(student.fit_pca_wide(X, 2), reference.fit_pca_wide(X, 2))


@cache
def images():
    return load_digits()[0]


def disguised_digits(rng, n_train, n_test):
    """A fresh split, with the pixels shuffled and rescaled so that no answer can be looked up."""
    X_train, rest = split(images(), n_train, rng)
    order, scales = rng.permutation(64), rng.uniform(0.8, 1.25, 64)
    return X_train[:, order] * scales, rest[:n_test, order] * scales


# Rounding moves a component by about 1e-15 / g, where g is the gap at the cut relative to the largest
# eigenvalue, so the tolerance of 1e-6 needs g > 1e-9. At these cuts g is typically over 1e-3. Eigenvalues of
# a sample covariance repel, with P(g < t) of the order (t / 1e-3)^2, so the false-alarm rate is near 1e-12.
# No cut falls among the zero eigenvalues that blank pixels give.


def test_digits__held_out(student, reference, rng):
    """measures the error on unseen digits"""
    X_train, X_test = disguised_digits(rng, 100, 30)
    ks = [2, 10, 20]
    errors = keeps_arguments(student.held_out_errors, X_train, X_test, ks)
    close(errors, reference.held_out_errors(X_train, X_test, ks))
    small = X_train / 1000, X_test / 1000, ks  # where rounding shows
    close(student.held_out_errors(*small), reference.held_out_errors(*small), atol=1e-12)


def test_digits__none_and_all(student, reference, rng):
    """follows the order of ks, with K = 0, K = D, repeats and few training points"""
    for n_train, ks in [(80, [5, 0, 64, 1]), (10, [2, 64, 2]), (3, [0])]:
        X_train, X_test = disguised_digits(rng, n_train, 12)
        errors = keeps_arguments(student.held_out_errors, X_train, X_test, ks)
        close(errors, reference.held_out_errors(X_train, X_test, ks), atol=1e-6)


def axes(X):
    """The variances, largest first, and the first component."""
    _, sigma, Vt = np.linalg.svd(X - X.mean(axis=0))
    return sigma**2 / len(X), Vt[0]


def degrees_between(u, v):
    return np.degrees(np.arccos(min(abs(u @ v), 1)))


def test_outlier__nearest_that_turns(student, rng):
    """turns the first component with a point at nearly the least distance"""
    for n, d in [(8, 2), (12, 5), (40, 3)]:
        X = cloud(rng, n, d)
        x = array(student.turning_point(X), (d,), "the point")
        variances, before = axes(X)
        # No turn beyond 45 degrees is possible until the added variance has closed the gap.
        ratio = np.linalg.norm(x - X.mean(axis=0)) / np.sqrt((n + 1) * (variances[0] - variances[1]))
        require(ratio <= 1.02 + 1e-9, f"Your point is {ratio:.3f} times as far as it need be.", got="far")
        angle = degrees_between(before, axes(np.vstack([X, x]))[1])
        require(angle >= 80, f"Your point turns the first component by {angle:.1f} degrees.", got="near")


def test_stuck__far_from_the_truth(student):
    """has a clear first component, which the shortcut misses by 80 degrees"""
    X = read_points(student.expose_shortcut())
    variances, u = axes(X)
    message = f"The largest two eigenvalues are {variances[0]:.4g} and {variances[1]:.4g}."
    require(variances[0] >= max(0.01, 1.5 * variances[1]) - 1e-9, message, got="no gap")
    angle = degrees_between(u, suspect_component(X))
    require(angle >= 80, f"The shortcut is {angle:.1f} degrees from the first component.", got="found")


def test_noisy__count_and_error(student, rng):
    """finds the best K and its error, even when K is 0 or D, or when two counts tie"""
    noise = int(rng.integers(3, 9)) / 4 + 0.125
    for signals in ([7, 3, 1.25, 0.75, 0.25, 0], [0.5, 0.25], [4, 2, 1.5], [5, 1, 0.5]):
        eigenvalues = noise * (1 + rng.permutation(signals))
        K, error = parts(student.best_for_denoising(eigenvalues, noise), "K", "error")
        errors = [noise * (kept + sum(signals[kept:])) for kept in range(len(signals) + 1)]
        K = integers(K, (), "K", below=len(errors))
        require(np.isclose(errors[K], min(errors)), f"K = {K} is not the best count.", got=K)
        close(error, min(errors), "the error")


def test_challenge__fresh_problems(student, rng):
    """recovers the clean points of 20 fresh problems"""
    return challenge_error(student.denoise, rng)
