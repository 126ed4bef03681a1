"""The `als` reference, against scikit-learn, finite differences, the SVD and the theorems."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.linear_model import Ridge
from sklearn.metrics import root_mean_squared_error

from assignments.als import als_tools as tools
from solutions import als

N, M, K, LAM = 9, 7, 3, 0.8


@pytest.fixture(params=range(4))
def problem(request):
    """(U, Z, users, items, ratings), in which every user and item has a rating."""
    rng = np.random.default_rng(request.param)
    observed = rng.random((N, M)) < 0.5
    observed[0] = observed[:, 0] = True
    users, items = rng.permutation(np.argwhere(observed)).T
    return rng.normal(size=(N, K)), rng.normal(size=(M, K)), users, items, rng.normal(1, 2, len(users))


def test_rmse_is_scikit_learns(problem):
    U, Z, users, items, ratings = problem
    assert als.rmse(*problem) == pytest.approx(root_mean_squared_error(ratings, (U @ Z.T)[users, items]))


def test_the_gradient_matches_finite_differences(problem):
    U, Z, *observed = problem
    numeric = approx_fprime(
        np.vstack([U, Z]).ravel(), lambda x: als.loss(*np.split(x.reshape(-1, K), [N]), *observed, LAM)
    )
    np.testing.assert_allclose(np.vstack(als.gradient(*problem, LAM)).ravel(), numeric, atol=1e-4)


def test_the_half_step_is_a_ridge_regression_for_each_user(problem):
    _, Z, users, items, ratings = problem
    U = als.half_step(Z, users, items, ratings, N + 1, LAM)
    for i in range(N):
        ridge = Ridge(alpha=LAM, fit_intercept=False).fit(Z[items[users == i]], ratings[users == i])
        np.testing.assert_allclose(U[i], ridge.coef_)
    assert not U[N].any()


def test_als_falls_to_a_stationary_point(problem):
    U, Z, losses = als.fit_als(*problem, LAM, 500)
    assert np.diff(losses).max() < 1e-12
    assert np.abs(np.vstack(als.gradient(U, Z, *problem[2:], LAM))).max() < 1e-4


def test_with_nothing_missing_als_finds_the_shrunk_svd(problem):
    R = np.random.default_rng(9).normal(0, 2, (N, M))
    U, Z, _ = als.fit_als(*problem[:2], *np.indices(R.shape).reshape(2, -1), R.ravel(), LAM, 300)
    left, values, right = np.linalg.svd(R)
    np.testing.assert_allclose(U @ Z.T, left[:, :K] * (values[:K] - LAM) @ right[:K], atol=1e-6)


def test_an_epoch_of_tiny_steps_follows_the_whole_gradient(problem):
    moved = np.vstack(problem[:2]) - np.vstack(als.sgd_epoch(*problem, LAM, 1e-8))
    np.testing.assert_allclose(moved / 1e-8, np.vstack(als.gradient(*problem, LAM)), atol=1e-4)


def test_the_biases_converge_to_ridge_regression_on_indicators(problem):
    _, _, users, items, ratings = problem
    mu, b, c = als.fit_biases(users, items, ratings, N, M, LAM, 200)
    ridge = Ridge(alpha=LAM, fit_intercept=False).fit(np.c_[np.eye(N)[users], np.eye(M)[items]], ratings - mu)
    np.testing.assert_allclose(np.r_[b, c], ridge.coef_, atol=1e-9)


def test_a_cold_user_is_offered_the_best_liked_items(problem):
    model = als.fit_recommender(*problem[2:], N + 1, M, K, LAM, LAM, 3, np.random.default_rng(0))
    np.testing.assert_array_equal(als.top_n(model, N, np.array([], int), 4), np.argsort(-model[2])[:4])


def test_movielens_reaches_its_target():
    data, rng = tools.load_movielens(), np.random.default_rng(0)
    assert (len(data.ratings), data.n_users, data.n_items) == (81_915, 671, 2245)
    assert tools.load_titles(data)[0] == "Toy Story"
    train, test = tools.split(data, rng)
    assert not set(zip(train.users, train.items)) & set(zip(test.users, test.items))
    model = als.fit_recommender(*train.triples, data.n_users, data.n_items, 10, 15.0, 5.0, 10, rng)
    assert root_mean_squared_error(test.ratings, als.predict_ratings(model, test.users, test.items)) <= 0.86


def test_the_factors_vanish_above_the_predicted_ridge_and_not_below_it(problem):
    _, _, *observed = problem
    threshold = als.vanishing_ridge(*observed, N, M)
    below, above = (als.fit_als(*problem, factor * threshold, 150)[1] for factor in (0.95, 1.05))
    assert np.abs(below).max() > 0.05
    assert np.abs(above).max() < 1e-5
