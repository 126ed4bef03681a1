"""Checks that you can work by hand. Those of the reasoning questions and the challenge test only the form.

A check of weight 0 carries no points itself: it warns of a mistake that hidden checks charge for.
"""

import numpy as np
from pca_tools import challenge_error, match_signs, read_points

from autograder.checkkit import array, close, equal, integers, keeps_arguments, number, parts, weight


def kite():
    """Four points about (10, 20): two at distance 10 along (3, 4), and two at distance 5 along (-4, 3)."""
    return np.array([[16.0, 28.0], [4.0, 12.0], [6.0, 23.0], [14.0, 17.0]])


def expect_columns(U, columns):
    expected = np.array(columns).T
    U = array(U, expected.shape, "U")
    close(match_signs(U, expected), expected, "U, up to the sign of each column")


def expect_model(answer, mean, columns, variances):
    got_mean, got_U, got_variances = parts(answer, "mean", "U", "variances")
    close(got_mean, np.array(mean), "the mean")
    close(got_variances, np.array(variances), "the variances")
    expect_columns(got_U, columns)


def test_covariance__three_points(student):
    """centres three points and divides by N"""
    X = np.array([[1.0, 2.0], [4.0, 2.0], [7.0, 8.0]])
    close(student.covariance(X), np.array([[6.0, 6.0], [6.0, 8.0]]))


def test_covariance__keeps_its_input(student):
    """leaves X as it was"""
    close(keeps_arguments(student.covariance, kite()), np.array([[26.0, 18.0], [18.0, 36.5]]))


def test_eigenvectors__diagonal(student):
    """puts the largest eigenvalue first, with eigenvectors as columns"""
    eigenvalues, U = parts(student.top_eigenvectors(np.diag([2.0, 3.0, 1.0, 5.0]), 2), "eigenvalues", "U")
    close(eigenvalues, np.array([5.0, 3.0]), "the eigenvalues")
    expect_columns(U, [[0.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.0]])


def test_eigenvectors__rotated(student):
    """finds eigenvectors that are off the axes"""
    S = np.array([[34.0, 12.0, 0.0], [12.0, 41.0, 0.0], [0.0, 0.0, 4.0]])
    eigenvalues, U = parts(student.top_eigenvectors(S, 2), "eigenvalues", "U")
    close(eigenvalues, np.array([50.0, 25.0]), "the eigenvalues")
    expect_columns(U, [[0.6, 0.8, 0.0], [-0.8, 0.6, 0.0]])
    # The eigenvalues are 4, 1 and 1. The last two columns are a free choice, but must be at right angles.
    _, U = parts(student.top_eigenvectors(np.eye(3) + 1, 3), "eigenvalues", "U")
    U = array(U, (3, 3), "U")
    close(np.abs(U.T @ U), np.eye(3), "the size of each entry of U^T U", atol=1e-6)


@weight(0)
def test_eigenvectors__zero_eigenvalue(student):
    """returns an eigenvalue of 0 like any other"""
    eigenvalues, U = parts(student.top_eigenvectors(np.diag([0.0, 3.0]), 2), "eigenvalues", "U")
    close(eigenvalues, [3.0, 0.0], "the eigenvalues")
    expect_columns(U, [[0.0, 1.0], [1.0, 0.0]])


def test_components__long_axis(student):
    """finds the long axis of a kite"""
    expect_model(student.fit_pca(kite(), 1), [10.0, 20.0], [[0.6, 0.8]], [50.0])


def test_components__both_axes(student):
    """finds both axes of the kite, and leaves X as it was"""
    answer = keeps_arguments(student.fit_pca, kite(), 2)
    expect_model(answer, [10.0, 20.0], [[0.6, 0.8], [-0.8, 0.6]], [50.0, 12.5])


@weight(0)
def test_components__more_than_the_points(student):
    """gives three components for two points"""
    X = np.array([[1.0, 5.0, 0.0], [5.0, 5.0, 0.0]])
    _, U, variances = parts(student.fit_pca(X, 3), "mean", "U", "variances")
    close(variances, [4.0, 0.0, 0.0], "the variances")
    U = array(U, (3, 3), "U")
    close(U.T @ U, np.eye(3), "U^T U")


def test_codes__encode(student):
    """encodes new points about the model's mean"""
    X, mean, U = np.array([[4.0, 6.0], [1.0, 7.0]]), np.array([1.0, 2.0]), np.array([[0.6], [0.8]])
    close(keeps_arguments(student.encode, X, mean, U), np.array([[5.0], [4.0]]))


def test_codes__decode(student):
    """decodes to points in the original space"""
    Z, mean, U = np.array([[5.0], [-10.0], [0.0]]), np.array([1.0, 2.0]), np.array([[0.6], [0.8]])
    close(student.decode(Z, mean, U), np.array([[4.0, 6.0], [-5.0, -6.0], [1.0, 2.0]]))


def test_directions__variance(student):
    """measures the kite's variance along (3, 4)"""
    close(student.projected_variance(kite(), np.array([3.0, 4.0])), 50.0)


def test_directions__distortion(student):
    """measures the kite's distortion along (3, 4)"""
    close(student.distortion(kite(), np.array([3.0, 4.0])), 12.5)


@weight(0)
def test_directions__small_data(student):
    """keeps a distortion of 12.5e-10, when the kite is 100,000 times smaller"""
    close(student.distortion(kite() / 1e5, np.array([3.0, 4.0])), 12.5e-10, rtol=1e-3, atol=0)


def test_explained__shares(student):
    """gives the two largest shares of the total"""
    close(student.explained_variance(np.array([3.0, 1.0, 6.0]), 2), np.array([0.6, 0.3]))


def test_explained__enough(student):
    """counts the components needed to pass 80%"""
    equal(student.choose_k(np.array([1.0, 4.0, 1.0, 2.0]), 0.8), 3)


def test_explained__exactly_enough(student):
    """stops when the fraction is met exactly"""
    equal(student.choose_k(np.array([8.0, 4.0, 2.0, 1.0, 1.0]), 0.875), 3)


def test_factorisation__kite(student):
    """keeps the long axis of the centred kite"""
    Z, W = parts(student.best_factorisation(kite(), 1), "Z", "W")
    product = array(Z, (4, 1), "Z") @ array(W, (2, 1), "W").T
    close(product, np.array([[6.0, 8.0], [-6.0, -8.0], [0.0, 0.0], [0.0, 0.0]]), "the product Z W^T")


@weight(0)
def test_factorisation__past_the_rank(student):
    """rebuilds data of rank 1 from two factors"""
    Z, W = parts(student.best_factorisation(np.array([[1.0, 5.0], [3.0, 5.0]]), 2), "Z", "W")
    close(array(Z, (2, 2), "Z") @ array(W, (2, 2), "W").T, [[-1.0, 0.0], [1.0, 0.0]], "Z W^T", atol=1e-6)


def test_wide__points_on_a_line(student):
    """finds the line through three points in four dimensions"""
    X = np.array([[1.0, 1.0, 7.0, 2.0], [1.0, 1.0, 7.0, 2.0], [10.0, 13.0, 7.0, 2.0]])
    expect_model(student.fit_pca_wide(X, 1), [4.0, 5.0, 7.0, 2.0], [[0.6, 0.8, 0.0, 0.0]], [50.0])


def test_wide__too_wide_for_a_covariance(student):
    """handles 15,000 features, whose covariance would take 1.8 GB"""
    X = np.zeros((2, 15_000))
    X[1, :2] = 6.0, 8.0
    _, _, variances = parts(student.fit_pca_wide(X, 1), "mean", "U", "variances")
    close(variances, np.array([25.0]), "the variances")


def test_digits__new_points(student):
    """reconstructs three new points from the kite's long axis"""
    X_test = np.array([[13.0, 24.0], [10.0, 25.0], [10.0, 35.0]])
    close(student.held_out_errors(kite(), X_test, [1]), np.array([30.0]))


def test_digits__none_and_all(student):
    """follows the order of ks, from every component to none"""
    X_test = np.array([[10.0, 25.0], [10.0, 35.0]])
    close(student.held_out_errors(kite(), X_test, [2, 0, 1]), np.array([0.0, 125.0, 45.0]))


@weight(0)
def test_digits__all_components_twice(student):
    """gives an error of 0 at K = D, with fewer points than that, each time that it is asked"""
    X_train, X_test = np.array([[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]]), np.array([[2.0, 3.0, 4.0]])
    close(student.held_out_errors(X_train, X_test, [3, 0, 3]), [0.0, 29.0, 0.0], atol=1e-6)


@weight(0)
def test_digits__small_data(student):
    """keeps errors of 13e-10 and 9e-10"""
    X_train, X_test = np.array([[-1e-5, 0.0], [1e-5, 0.0]]), np.array([[2e-5, 3e-5]])
    close(student.held_out_errors(X_train, X_test, [0, 1]), [13e-10, 9e-10], rtol=1e-3, atol=0)


def test_outlier__form(student):
    """returns one point"""
    array(student.turning_point(kite()), (2,), "the point")


def test_stuck__form(student):
    """returns a small data set"""
    read_points(student.expose_shortcut())


def test_noisy__form(student):
    """returns a count and an error"""
    K, error = parts(student.best_for_denoising(np.array([9.0, 1.5, 4.0]), 1.0), "K", "error")
    integers(K, (), "K", below=4)
    number(error, "the error")


def test_challenge__form(student, rng):
    """returns an estimate of every entry"""
    challenge_error(student.denoise, rng, problems=1)
