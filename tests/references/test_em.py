"""The em reference against scikit-learn, scipy and the handout's theorems."""

from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp, softmax
from scipy.stats import chi2_contingency, multivariate_normal
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from assignments.em import em_odds, em_tools
from autograder.checkkit.failure import Failure
from benchmarks.real_data.em import rows
from solutions import em

X, SPECIES = em_tools.load_penguins()


def round_start(points, K, seed):
    means = em.kmeans_plus_plus(points, K, np.random.default_rng(seed))
    return np.ones(K) / K, means, np.array([np.eye(points.shape[1])] * K)


def scipy_log_joint(points, model):
    return np.transpose([np.log(w) + multivariate_normal(m, S).logpdf(points) for w, m, S in zip(*model)])


def test_the_penguins_are_standardised_and_as_the_handout_counts_them():
    assert np.bincount(SPECIES).tolist() == [151, 68, 123]
    assert_allclose([X.mean(axis=0), X.std(axis=0)], [[0] * 4, [1] * 4], atol=1e-12)


def test_the_adjusted_rand_index_matches_scikit_learn():
    noisy = np.where(np.random.default_rng(0).random(342) < 0.3, 7, SPECIES)
    same, apart = np.zeros(342, int), np.arange(342)
    for pair in [(SPECIES, noisy), (SPECIES, 2 - SPECIES), (SPECIES, same), (same, same), (apart, same)]:
        assert em_tools.adjusted_rand_index(*pair) == pytest.approx(adjusted_rand_score(*pair))


def test_wrong_odds_are_known_by_name_whatever_the_luck():
    for counts in ([490, 510], [520, 480]):
        with pytest.raises(Failure) as caught:
            em_odds.expect_odds(counts, [0.1, 0.9], {"even": [0.5, 0.5], "sure": [1, 0]}, "the sets")
        assert caught.value.got == ["even"]


@pytest.mark.parametrize("steps", [1, 2, 5, 100])
@pytest.mark.parametrize("K", [2, 3, 6])
def test_kmeans_matches_scikit_learn_from_the_same_start(K, steps):
    start = round_start(X, K, seed=K)[1]
    oracle = KMeans(K, init=start, n_init=1, max_iter=steps, tol=0).fit(X)
    centres, labels = em.kmeans(X, start, steps)
    assert_allclose(centres, oracle.cluster_centers_, atol=1e-12)
    assert_array_equal(labels, oracle.labels_)
    assert em.cost(X, labels, centres) == pytest.approx(oracle.inertia_)


@pytest.mark.exhaustive
def test_kmeans_plus_plus_draws_as_scikit_learn_does():
    points, rng = np.array([[0.0], [2.0], [5.0], [9.0]]), np.random.default_rng(0)
    state = np.random.RandomState(0)
    ours = Counter(frozenset(em.kmeans_plus_plus(points, 3, rng).flat) for _ in range(1500))
    theirs = Counter(
        frozenset(kmeans_plusplus(points, 3, random_state=state, n_local_trials=1)[0].flat)
        for _ in range(1500)
    )
    assert chi2_contingency([[ours[key], theirs[key]] for key in ours | theirs]).pvalue > 1e-3


@pytest.mark.parametrize("seed", range(10))
def test_neither_half_of_a_kmeans_step_raises_the_cost(seed):
    centres = np.random.default_rng(seed).normal(0, 2, size=(2 + seed, 4))  # some begin empty
    costs = []
    for _ in range(30):
        labels = em.assign(X, centres)
        costs.append(em.cost(X, labels, centres))
        centres = em.refit(X, labels, centres)
        costs.append(em.cost(X, labels, centres))
    assert np.diff(costs).max() <= 1e-9
    assert costs[-1] < costs[0]


def test_the_handouts_local_minimum():
    points = np.array([[0.0], [4.0], [10.0]])
    for start, expected in [([[0.0], [7.0]], 18), ([[2.0], [10.0]], 8)]:
        centres, labels = em.kmeans(points, np.array(start), 100)
        assert (centres.tolist(), em.cost(points, labels, centres)) == (start, expected)


@pytest.mark.parametrize(("D", "scale"), [(1, 1.0), (5, 1.0), (60, 1e-8)])
def test_the_log_density_matches_scipy_where_the_density_underflows(D, scale):
    rng = np.random.default_rng(D)
    A, mean = rng.normal(size=(D, 2 * D)), rng.normal(size=D)
    points = rng.normal(size=(4, D)) * [[1], [1], [100], [1e4]]
    expected = multivariate_normal(mean, scale * A @ A.T).logpdf(points)
    assert_allclose(em.log_gaussian(points, mean, scale * A @ A.T), expected, rtol=1e-9)


def test_the_e_step_matches_scipy_on_near_and_far_points():
    model, points = em.fit_gda(X, SPECIES, 3, 0.0), np.vstack([X, 200 * X[:5]])
    A = scipy_log_joint(points, model)
    assert_allclose(em.log_joint(points, model), A)
    assert_allclose(em.responsibilities(points, model), softmax(A, axis=1), atol=1e-12)
    assert em.log_likelihood(points, model) == pytest.approx(logsumexp(A, axis=1).sum())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("K", "steps", "floor"), [(3, 1, 0.0), (3, 40, 1e-6), (2, 5, 0.3), (5, 15, 1e-3)])
def test_em_matches_scikit_learn_from_the_same_start(K, steps, floor):
    weights, means, covariances = start = round_start(X, K, seed=steps)
    oracle = GaussianMixture(K, tol=0, reg_covar=floor, max_iter=steps, init_params="random", random_state=0)
    oracle.set_params(weights_init=weights, means_init=means, precisions_init=np.linalg.inv(covariances))
    oracle.fit(X)
    model, history = em.fit_mixture(X, start, steps, floor)
    for ours, theirs in zip(model, (oracle.weights_, oracle.means_, oracle.covariances_)):
        assert_allclose(ours, theirs, atol=1e-9)
    assert_allclose(history[-2:] / len(X), [oracle.lower_bound_, oracle.score(X)])
    assert_array_equal(em.classify(X, model), oracle.predict(X))


@pytest.mark.parametrize("seed", range(10))
def test_em_with_no_floor_never_lowers_the_log_likelihood(seed):
    _, history = em.fit_mixture(X, round_start(X, 2 + seed % 3, seed), 50, 0.0)
    assert np.diff(history).min() >= -1e-9
    assert history[-1] > history[0]


def test_a_large_floor_can_lower_the_log_likelihood():
    _, (before, after) = em.fit_mixture(X, em.fit_gda(X, SPECIES, 3, 0.0), 1, 0.5)
    assert after < before


@pytest.mark.parametrize("floor", [0.0, 0.3])
def test_the_m_step_is_a_stationary_maximum_of_the_penalised_bound(floor):
    rng = np.random.default_rng(0)
    R = rng.dirichlet([1, 2, 3], len(X))
    best = em.m_step(X, R, floor)

    def bound(direction, h):
        model = [part + h * change for part, change in zip(best, direction)]
        penalties = floor / 2 * np.trace(np.linalg.inv(model[2]), axis1=1, axis2=2)
        return np.sum(R * (scipy_log_joint(X, model) - penalties))

    for _ in range(5):
        w, m, S = (rng.normal(size=part.shape) for part in best)
        direction = w - w.mean(), m, S + S.swapaxes(1, 2)
        assert (bound(direction, 1e-6) - bound(direction, -1e-6)) / 2e-6 == pytest.approx(0, abs=1e-3)
        assert bound(direction, 1e-3) < bound(direction, 0)


def test_em_with_tiny_round_components_takes_a_kmeans_step():
    weights, means, covariances = round_start(X, 3, seed=0)
    (_, moved, _), _ = em.fit_mixture(X, (weights, means, 1e-6 * covariances), 1, 0.0)
    assert_allclose(moved, em.kmeans(X, means, 1)[0])


def test_gda_matches_scikit_learn():
    model, oracle = em.fit_gda(X, SPECIES, 3, 0.0), QuadraticDiscriminantAnalysis().fit(X, SPECIES)
    assert_allclose(model[0], oracle.priors_)
    assert_allclose(model[1], oracle.means_)
    assert_allclose(model[2], [np.cov(X[np.equal(SPECIES, k)].T, bias=True) for k in range(3)])
    assert_array_equal(em.classify(X, model), oracle.predict(X))


@pytest.mark.parametrize("shape", [em_tools.stripes, em_tools.core_and_halo])
@pytest.mark.exhaustive
def test_em_finds_clusters_that_are_not_the_kmeans_optimum(shape):
    points, truth = shape(np.random.default_rng(0))
    starts = np.array([round_start(points, 2, seed)[1] for seed in range(10)])
    centres, labels = em.best_kmeans(points, starts, 100)
    assert em.cost(points, labels, centres) < em.cost(points, truth, em.refit(points, truth, centres))
    assert adjusted_rand_score(truth, labels) < 0.2
    models = [em.cluster(points, start[None], 60, 1e-6) for start in starts]
    best = max(models, key=lambda model: em.log_likelihood(points, model))
    assert adjusted_rand_score(truth, em.classify(points, best)) > 0.9


def test_the_penguins_give_the_handouts_figures():
    assert [result for _, _, result in rows()[:2]] == ["0.793", "0.960"]
