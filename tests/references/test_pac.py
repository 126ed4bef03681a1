"""The pac reference against scikit-learn, scipy, exact arithmetic and the handout's theorems."""

from decimal import Decimal
from itertools import product

import numpy as np
import pytest
from scipy.stats import binom
from sklearn.metrics import confusion_matrix, zero_one_loss
from sklearn.tree import DecisionTreeClassifier

from assignments.pac import pac_tools
from solutions import pac


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_risks_match_scikit_learns_confusion_matrix(rng):
    h, loss = rng.integers(3, size=6), rng.random((3, 3))
    x, y = rng.integers(6, size=200), rng.integers(3, size=200)
    expected = np.sum(confusion_matrix(y, h[x], normalize="all") * loss)
    assert pac.empirical_risk(h[x], y, loss) == pytest.approx(expected)
    assert pac.true_risk(h, confusion_matrix(x, y, normalize="all")[:, :3], loss) == pytest.approx(expected)


def test_erm_matches_scikit_learns_zero_one_loss(rng):
    predictions, y = rng.integers(2, size=(20, 30)), rng.integers(2, size=30)
    errors = [zero_one_loss(y, row) for row in predictions]
    index, risk = pac.erm(predictions, y, 1 - np.eye(2))
    assert errors[index] == min(errors) == pytest.approx(risk)


def test_no_classifier_beats_bayes(rng):
    p_x, eta = rng.dirichlet(np.ones(8)), rng.random(8)
    joint = np.column_stack([p_x * (1 - eta), p_x * eta])
    errors = {h: pac.true_risk(np.array(h), joint, 1 - np.eye(2)) for h in product((0, 1), repeat=8)}
    assert min(errors, key=errors.get) == tuple(pac.bayes_classifier(eta, 0))
    assert min(errors.values()) == pytest.approx(pac.bayes_error(p_x, eta))


def test_the_memoriser_has_sample_error_0_and_true_error_1(rng):
    everywhere = np.array([0.0, 1.0, 0.0, 1.0])
    X, y = pac_tools.papayas(100, everywhere, rng)
    X_new, y_new = pac_tools.papayas(1000, everywhere, rng)
    assert zero_one_loss(y, pac.memorise(X, y, X)) == 0
    assert zero_one_loss(y_new, pac.memorise(X, y, X_new)) == 1


def test_the_exact_rectangle_error_matches_sampling(rng):
    X, y = pac_tools.papayas(100_000, pac_tools.TASTY, rng)
    for rectangle in [None, *np.sort(rng.random((15, 2, 2))).reshape(15, 4)]:
        observed = np.mean(pac.predict_rectangle(rectangle, X) != y)
        assert pac.rectangle_error(rectangle, pac_tools.TASTY) == pytest.approx(observed, abs=0.007)


def test_the_smallest_rectangle_is_an_erm_and_meets_the_strip_bound(rng):
    errors = []
    for _ in range(300):
        X, y = pac_tools.papayas(176, pac_tools.TASTY, rng)
        rectangle = pac.fit_rectangle(X, y)
        assert np.array_equal(pac.predict_rectangle(rectangle, X), y)
        errors.append(pac.rectangle_error(rectangle, pac_tools.TASTY))
    assert np.mean(np.array(errors) > 0.1) <= 0.05


@pytest.mark.parametrize("size", [1, 225, 2**256, 3**2000], ids=["1", "225", "2^256", "3^2000"])
def test_sample_sizes_are_the_least_that_meet_delta_in_decimal_arithmetic(size):
    epsilon, delta = Decimal("0.1"), Decimal("0.05")
    m = pac.realisable_sample_size(size, 0.1, 0.05)
    assert size * (-epsilon * m).exp() <= delta < size * (-epsilon * (m - 1)).exp()
    assert pac.realisable_epsilon(size, m, 0.05) <= 0.1 < pac.realisable_epsilon(size, m - 1, 0.05)
    exact = float(size * (1 - epsilon) ** m), float(size * (-epsilon * m).exp())
    assert pac.failure_bounds(size, m, 0.1) == pytest.approx(exact, rel=1e-9, abs=0)
    m = pac.agnostic_sample_size(size, 0.1, 0.05)
    assert 2 * size * (-(epsilon**2) * m / 2).exp() <= delta < 2 * size * (-(epsilon**2) * (m - 1) / 2).exp()
    assert pac.uniform_deviation(size, m, 0.05) <= 0.05 < pac.uniform_deviation(size, m - 1, 0.05)


def test_the_failure_rate_stays_under_delta(rng):
    H, f, p_x = pac_tools.grid_problem()
    assert len(np.unique(H, axis=0)) == 225
    assert f.tolist() in H.tolist()
    assert pac.failure_rate(H, f, p_x, pac.realisable_sample_size(225, 0.1, 0.05), 0.1, 1000, rng) <= 0.05
    assert pac.failure_rate(H, f, p_x, 10, 0.1, 1000, rng) > 0.5


def test_the_tight_bound_is_nearly_met_when_every_hypothesis_is_barely_bad(rng):
    rate = pac.failure_rate(
        np.eye(10, dtype=int), np.zeros(10, dtype=int), np.full(10, 0.1), 44, 0.0999, 8000, rng
    )
    assert rate == pytest.approx(pac.failure_bounds(10, 44, 0.0999)[0], abs=0.012)


@pytest.mark.parametrize(("m", "p"), [(20, 0.5), (200, 0.5), (200, 0.1), (5000, 0.4)])
def test_hoeffding_covers_scipys_binomial_tails(m, p):
    t = pac.uniform_deviation(1, m, 0.05)
    assert binom.cdf(m * (p - t), m, p) + binom.sf(m * (p + t), m, p) <= 0.05


def test_the_best_stump_is_as_good_as_scikit_learns_on_every_binary_feature(rng):
    X, y = pac_tools.draw(*pac_tools.load_spambase()[:2], 300, rng)
    thresholds = np.array([0.08, 0.64])
    features = [X[:, [j]] >= theta for j in range(57) for theta in thresholds]
    best = max(DecisionTreeClassifier(max_depth=1).fit(F, y).score(F, y) for F in features)
    j, theta, s = pac.best_stump(X, y, thresholds)
    assert np.mean(np.where(X[:, j] >= theta, s, -s) == y) == pytest.approx(best)


def test_the_gap_on_spambase_is_under_its_bound(rng):
    X, y, names = pac_tools.load_spambase()
    assert (X.shape, len(names), np.sum(y == 1)) == ((4601, 57), 57, 1813)
    for m in (50, 500, 2000):
        gap, bound = pac.gap_and_bound(*pac_tools.draw(X, y, m, rng), X, y, pac_tools.THRESHOLDS, 0.05)
        assert bound / 10 < gap < bound
