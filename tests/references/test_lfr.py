"""The fairness reference against fairlearn, scikit-learn, finite differences and the handout's theorems."""

import numpy as np
import pytest
from fairlearn import metrics
from scipy.optimize import approx_fprime
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, log_loss, roc_auc_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from assignments.lfr import lfr_audit, lfr_tools
from solutions import lfr


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def audit():
    """Logistic regression's probabilities on German Credit, with the targets and groups."""
    X, t, s, _ = lfr_tools.load_german()
    X = lfr_tools.with_ones(X)
    return lfr.predict(X, lfr.fit_logistic(X, t, 0.001)), t, s


def random_model(rng, K=4):
    X, t, s = rng.normal(2, 1, (30, 3)), rng.integers(0, 2, 30), np.arange(30) // 21
    return X, t, s, rng.normal(2, 1, (K, 3)), rng.normal(0, 2, K), 0.4


@pytest.mark.parametrize("threshold", [0.5, 0.8])
def test_group_gaps_match_fairlearn(audit, threshold):
    y, t, s = audit
    said = (y >= threshold).astype(int)
    people = {"y_true": t.astype(int), "y_pred": said, "sensitive_features": s}
    assert (lfr.discrimination(said, s), *lfr.error_gaps(said, t, s)) == pytest.approx(
        (
            metrics.demographic_parity_difference(**people),
            metrics.equal_opportunity_difference(**people),
            metrics.equalized_odds_difference(**people),
            metrics.MetricFrame(metrics=accuracy_score, **people).difference(),
        )
    )


def test_calibration_matches_scikit_learn(audit):
    y, t, s = audit
    (t0, y0), (t1, y1) = (calibration_curve(t[s == g], y[s == g], n_bins=4) for g in (0, 1))
    expected = np.abs(t0 - t1).max(), np.abs([t0 - y0, t1 - y1]).max()
    assert lfr.calibration_gaps(y, t, s, 4) == pytest.approx(expected)


def test_consistency_matches_scikit_learns_neighbours(rng):
    X, y = rng.normal(size=(80, 4)), rng.random(80)
    graph = NearestNeighbors(n_neighbors=5).fit(X).kneighbors_graph()
    assert lfr.consistency(X, y, 5) == pytest.approx(1 - np.abs(y - graph @ y / 5).mean())


def test_logistic_regression_matches_scikit_learn():
    X, t, _, _ = lfr_tools.load_german()
    model = LogisticRegression(C=1 / (0.01 * len(X)), fit_intercept=False, tol=1e-10, max_iter=1000).fit(X, t)
    w = lfr.fit_logistic(X, t, 0.01)
    assert w == pytest.approx(model.coef_[0], abs=1e-4)
    assert lfr.logistic_loss(X, t, w, 0.0)[0] == pytest.approx(log_loss(t, lfr.predict(X, w)))


def test_memberships_are_a_spherical_mixtures_responsibilities(rng):
    X, _, _, mu, _, beta = random_model(rng)
    X[0] += 300
    mixture = GaussianMixture(4, covariance_type="spherical")
    mixture.weights_, mixture.means_ = np.full(4, 0.25), mu
    mixture.precisions_cholesky_ = np.full(4, np.sqrt(2 * beta))
    assert lfr.memberships(X, mu, beta) == pytest.approx(mixture.predict_proba(X))


def test_logistic_gradient_matches_finite_differences(rng):
    X, t, _, _, w, _ = random_model(rng, K=3)
    numeric = approx_fprime(w, lambda w: lfr.logistic_loss(X, t, w, 0.3)[0])
    assert lfr.logistic_loss(X, t, w, 0.3)[1] == pytest.approx(numeric, abs=1e-6)


@pytest.mark.parametrize("lambdas", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.3, 2, 5)])
def test_lfr_gradients_match_finite_differences(rng, lambdas):
    *data, mu, w, beta = random_model(rng)

    def total(mu, w):
        return np.dot(lambdas, lfr.lfr_losses(*data, mu, w, beta))

    d_mu, d_w = lfr.lfr_gradients(*data, mu, w, beta, lambdas)
    numeric = approx_fprime(mu.ravel(), lambda flat: total(flat.reshape(mu.shape), w))
    assert d_mu.ravel() == pytest.approx(numeric, abs=1e-6)
    assert d_w == pytest.approx(approx_fprime(w, lambda w: total(mu, w)), abs=1e-6)


def test_the_parity_loss_bounds_the_linear_heads_discrimination(rng):
    for _ in range(50):
        X, t, s, mu, w, beta = random_model(rng)
        y = lfr.predict_linear(lfr.memberships(X, mu, beta), w)
        assert lfr.discrimination(y, s) <= len(mu) * lfr.lfr_losses(X, t, s, mu, w, beta)[2]


def test_zero_parity_loss_binds_only_the_linear_head_before_thresholding():
    X, mu, w = np.array([[-9.0], [9.0], [0.0]]), np.array([[-9.0], [9.0]]), np.array([6.0, -2.0])
    s, R = np.array([0, 0, 1]), lfr.memberships(X, mu, 1.0)
    assert lfr.lfr_losses(X, s, s, mu, w, 1.0)[2] == pytest.approx(0)
    assert lfr.discrimination(lfr.predict(R, w), s) == pytest.approx(0.322, abs=5e-4)
    assert lfr.discrimination(lfr.predict_linear(R, w), s) == pytest.approx(0)
    assert lfr.discrimination(1.0 * (lfr.predict_linear(R, w) >= 0.5), s) == 0.5


def test_equalised_odds_rules_out_parity_and_calibration():
    # Base rates 1/2 and 1/4. In both groups the true and false positive rates are 3/4 and 1/4.
    cells = np.repeat(np.arange(8), [3, 1, 1, 3, 9, 3, 1, 3])
    y, t, s = cells % 2, cells // 2 % 2, cells // 4
    assert lfr.error_gaps(y, t, s)[1] == 0
    assert lfr.discrimination(y, s) == pytest.approx((3 / 4 - 1 / 4) * (1 / 2 - 1 / 4))
    assert lfr.calibration_gaps(y, t, s, 2)[0] == pytest.approx(3 / 4 - 1 / 2)


def test_no_round_of_alternation_raises_the_loss(rng, monkeypatch):
    *data, mu, w, beta = random_model(rng)
    monkeypatch.setattr(lfr, "ROUNDS", 1)
    lambdas, totals = (0.2, 1.0, 3.0), []
    for _ in range(5):
        totals.append(np.dot(lambdas, lfr.lfr_losses(*data, mu, w, beta)))
        mu, w = lfr.fit_lfr(*data, mu, w, beta, lambdas)
    assert np.all(np.diff(totals) <= 1e-12) and totals[-1] < totals[0]


@pytest.mark.exhaustive
def test_the_parity_loss_removes_most_discrimination_on_adult_without_collapse(rng):
    train, validation = lfr_tools.split(lfr_tools.load_adult()[0], [2000, 10000], rng)
    mu, w = lfr_tools.start(*train[:2], 10, rng)
    free, fair = lfr.trade_off(train, validation, mu, w, 0.2, [(0.01, 1.0, 0.0), (0.01, 1.0, 10.0)])
    assert free[2] > 0.82 and free[3] > 0.15
    assert fair[2] > 0.79 and fair[3] < 0.06


def test_the_data_is_as_the_handout_describes(rng):
    (train, test), german = lfr_tools.load_adult(), lfr_tools.load_german(binarise=True)
    assert (len(train.t), len(test.t), german.t.sum(), german.s.sum()) == (30162, 15060, 700, 190)
    assert not any(name.startswith(("sex", "part", "high_income")) for name in train.names)
    assert "age" not in german.names and set(np.unique(german.X)) == {0, 1}
    assert [(X.shape, t.mean()) for X, t, _ in lfr_tools.small_adult([200, 50], rng)] == [
        ((200, 5), 0.5),
        ((50, 5), 0.5),
    ]
    with pytest.raises(ValueError, match="only 1000 people"):
        lfr_tools.split(german, [600, 600], rng)


def test_the_auditor_and_its_auc_are_scikit_learns():
    rng = np.random.default_rng(0)
    known, new = rng.normal(0, [1, 1e-6, 30], (2, 300, 3))
    groups, new_groups = (1.0 * (np.abs(X[:, 1]) > 1e-6) for X in (known, new))
    theirs = make_pipeline(StandardScaler(), KNeighborsClassifier(25)).fit(known, groups)
    scores = lfr_audit.neighbour_scores(known, groups, new)
    np.testing.assert_allclose(scores, theirs.predict_proba(new)[:, 1])
    assert lfr_audit.auc(scores, new_groups) == pytest.approx(roc_auc_score(new_groups, scores))
