"""The pca reference against scikit-learn and the handout's theorems."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.covariance import empirical_covariance
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

from assignments.pca import pca_tools
from solutions import pca


@pytest.fixture(scope="module")
def X():
    return pca_tools.load_digits()[0]


def test_the_digits_are_scikit_learns():
    for ours, theirs in zip(pca_tools.load_digits(), load_digits(return_X_y=True)):
        assert np.array_equal(ours, theirs)


def test_split_uses_every_row_once():
    rows = np.arange(20.0).reshape(10, 2)
    train, test = pca_tools.split(rows, 7, np.random.default_rng(0))
    assert len(train) == 7
    assert sorted(np.vstack([train, test]).tolist()) == rows.tolist()


def test_match_signs_ignores_signs_even_at_right_angles():
    U = np.eye(3)[:, :2]
    assert_allclose(pca_tools.match_signs(U * [1, -1], U), U)
    assert_allclose(pca_tools.match_signs(U, U[:, ::-1]), pca_tools.match_signs(-U, U[:, ::-1]))


def test_covariance_matches_scikit_learn_far_from_the_origin(X):
    assert_allclose(pca.covariance(X + 1e8), empirical_covariance(X), atol=1e-8)


@pytest.mark.parametrize(("fit", "n"), [(pca.fit_pca, 1797), (pca.fit_pca, 30), (pca.fit_pca_wide, 30)])
def test_the_model_and_its_codes_match_scikit_learn(X, fit, n):
    oracle = PCA(10, svd_solver="full").fit(X[:n])
    mean, U, variances = fit(X[:n], 10)
    U = pca_tools.match_signs(U, oracle.components_.T)
    assert_allclose(mean, oracle.mean_)
    assert_allclose(U, oracle.components_.T, atol=1e-9)
    assert_allclose(variances, oracle.explained_variance_ * (n - 1) / n)
    Z = pca.encode(X[-50:], mean, U)
    assert_allclose(Z, oracle.transform(X[-50:]), atol=1e-8)
    assert_allclose(pca.decode(Z, mean, U), oracle.inverse_transform(Z), atol=1e-8)


@pytest.mark.parametrize("fraction", [0.1, 0.5, 0.9, 0.99])
def test_shares_and_the_choice_of_k_match_scikit_learn(X, fraction):
    oracle = PCA(fraction, svd_solver="full").fit(X)
    eigenvalues = np.linalg.eigvalsh(pca.covariance(X))
    K = pca.choose_k(eigenvalues, fraction)
    assert oracle.n_components_ == K
    assert_allclose(pca.explained_variance(eigenvalues, K), oracle.explained_variance_ratio_)


def test_choose_k_survives_shares_that_round_to_under_one():
    assert pca.choose_k(np.ones(7), np.nextafter(1, 0)) == 7


def test_ten_components_explain_the_handouts_figure(X):
    assert pca.explained_variance(pca.fit_pca(X, 64)[2], 10).sum() == pytest.approx(0.738, abs=5e-4)


def test_held_out_errors_match_scikit_learn(X):
    train, test = pca_tools.split(X, 500, np.random.default_rng(0))
    for K in (1, 10, 30):
        oracle = PCA(K, svd_solver="full").fit(train)
        expected = np.sum((test - oracle.inverse_transform(oracle.transform(test))) ** 2) / len(test)
        assert_allclose(pca.held_out_errors(train, test, [K]), [expected])


def test_least_distortion_is_most_variance(X):
    _, U, variances = pca.fit_pca(X, 64)
    assert pca.projected_variance(X, U[:, 0]) == pytest.approx(variances[0])
    for w in U[:, 0] + np.random.default_rng(0).normal(0, 0.05, size=(20, 64)):
        assert pca.projected_variance(X, w) + pca.distortion(X, w) == pytest.approx(variances.sum())
        assert pca.distortion(X, w) > pca.distortion(X, U[:, 0])


def test_no_nearby_factorisation_beats_the_dropped_eigenvalues(X):
    mean, _, variances = pca.fit_pca(X, 64)
    Z, W = pca.best_factorisation(X, 5)
    best = np.sum((X - mean - Z @ W.T) ** 2)
    assert best == pytest.approx(len(X) * variances[5:].sum())
    for rival in W + np.random.default_rng(0).normal(0, 0.01, size=(10, 64, 5)):
        assert np.linalg.lstsq(rival, (X - mean).T)[1].sum() > best
