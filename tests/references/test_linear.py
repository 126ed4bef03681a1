"""The linear reference against scikit-learn, scipy and the handout's theorems."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special, stats
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import BernoulliNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from assignments.linear import linear_tools
from solutions import linear


@pytest.fixture(scope="module")
def penguins():
    X, y = linear_tools.load_penguins()
    return linear.design_matrix(X, X), y


@pytest.fixture(scope="module")
def emails():
    X, y = linear_tools.load_words()
    return X[::15], y[::15]


def test_least_squares_on_powers_matches_scikit_learn(penguins):
    Phi, y = penguins
    powers = linear.polynomial_features(Phi[:, 3], 4)
    assert_allclose(powers, PolynomialFeatures(4).fit_transform(Phi[:, 3:]))
    assert_allclose(
        linear.least_squares(powers, y), LinearRegression(fit_intercept=False).fit(powers, y).coef_
    )


def test_ridge_matches_scikit_learn_off_centre():
    X, y = linear_tools.load_penguins()
    oracle = Ridge(alpha=0.3 * len(y)).fit(X, y)
    assert_allclose(linear.ridge(linear_tools.with_ones(X), y, 0.3), np.r_[oracle.intercept_, oracle.coef_])


def test_the_estimates_maximise_scipys_densities(penguins):
    Phi, y = (part[:30] for part in penguins)

    def likelihood(w, variance):
        return stats.norm.logpdf(y, Phi @ w, np.sqrt(variance)).sum()

    w, variance = linear.maximum_likelihood(Phi, y)
    assert linear.log_likelihood(Phi, y, w, variance) == pytest.approx(likelihood(w, variance))
    found = optimize.minimize(lambda v: -likelihood(v[:4], np.exp(v[4])), np.r_[4.0, np.zeros(4)]).x
    assert_allclose(np.r_[w, np.log(variance)], found, atol=1e-4)
    found = optimize.minimize(lambda v: -likelihood(v, 0.2) - stats.norm.logpdf(v[1:], 0, 0.1).sum(), w).x
    assert_allclose(linear.map_weights(Phi, y, 0.2, 0.01), found, atol=1e-4)


def test_descent_reaches_ridge_just_below_the_handouts_limit_and_diverges_just_above(penguins):
    Phi, y = penguins
    L = np.linalg.eigvalsh(Phi.T @ Phi / len(y) + np.diag([0, 0.5, 0.5, 0.5])).max()
    assert_allclose(linear.descend(Phi, y, np.ones(4), 0.5, 1.9 / L, 300)[-1], linear.ridge(Phi, y, 0.5))
    assert np.abs(linear.descend(Phi, y, np.ones(4), 0.5, 2.1 / L, 300)[-1]).max() > 1e6
    slopes = optimize.approx_fprime(np.ones(4), lambda w: linear.ridge_objective(Phi, y, w, 0.5))
    assert_allclose(linear.ridge_gradient(Phi, y, np.ones(4), 0.5), slopes, atol=1e-5)


def test_logistic_regression_matches_scikit_learn(emails):
    X, y = emails
    Phi = linear_tools.with_ones(X - X.mean(axis=0))
    oracle = LogisticRegression(C=1 / (0.05 * len(y)), tol=1e-9).fit(Phi[:, 1:], y)
    w = linear.fit_logistic(Phi, y, 0.05)
    assert_allclose(w, np.r_[oracle.intercept_, oracle.coef_[0]], atol=5e-3)
    assert linear.logistic_loss(Phi, y, w, 0.0)[0] == pytest.approx(log_loss(y, special.expit(Phi @ w)))


def test_softmax_regression_matches_scikit_learn():
    X, y = (part[:200] for part in linear_tools.load_digits())
    Phi = linear_tools.with_ones(X - X.mean(axis=0))
    oracle = LogisticRegression(C=1 / (0.05 * len(y)), tol=1e-9).fit(Phi[:, 1:], y)
    W = linear.fit_softmax(Phi, y, 10, 0.05)
    assert_allclose(linear.softmax(Phi @ W), oracle.predict_proba(Phi[:, 1:]), atol=1e-3)
    assert linear.softmax_loss(Phi, y, W, 0.0)[0] == pytest.approx(log_loss(y, special.softmax(Phi @ W, 1)))


def test_naive_bayes_matches_scikit_learn(emails):
    X, y = emails
    posterior = linear.naive_bayes_posterior(X, *linear.fit_naive_bayes(X, y, 2, 0.5))
    assert_allclose(posterior, BernoulliNB(alpha=0.5).fit(X, y).predict_proba(X), atol=1e-12)


def test_nearest_neighbours_match_scikit_learn():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(150, 3)), rng.choice([1, 4, 6], 100)
    expected = KNeighborsClassifier(5).fit(X[:100], y).predict(X[100:])
    assert np.array_equal(linear.nearest_neighbours(X[:100], y, X[100:], 5), expected)


def test_cross_validation_matches_a_scikit_learn_pipeline():
    X, y = (part[:340] for part in linear_tools.load_penguins())
    folds = linear_tools.make_folds(340, 5, np.random.default_rng(0))
    pipeline = make_pipeline(StandardScaler(), Ridge(alpha=0.2 * 272))
    predictions = cross_val_predict(pipeline, X, y, cv=PredefinedSplit(folds))
    assert_allclose(linear.cross_validate(X, y, folds, [0.2]), [np.mean((predictions - y) ** 2)])
