"""The svm reference against scikit-learn, cvxopt, finite differences and the handout's theorems."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import hinge_loss, pairwise
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from assignments.svm import svm_tools
from benchmarks.real_data.svm import held_out_accuracy
from solutions import svm

KERNELS = {
    "linear": svm.linear_kernel,
    "polynomial": lambda A, B: svm.polynomial_kernel(A, B, 2, 1.0),
    "rbf": lambda A, B: svm.rbf_kernel(A, B, 0.5),
}


def overlapping():
    """Off-centre classes of 25 and 15 points."""
    X, y = svm_tools.blobs(50, 2, np.random.default_rng(0))
    kept = (y > 0) | (np.arange(50) < 30)
    return X[kept] - [2, 1], y[kept]


def multipliers(oracle, n):
    alpha = np.zeros(n)
    alpha[oracle.support_] = np.abs(oracle.dual_coef_[0])
    return alpha


def quadratic_programme(K, y, C):
    """cvxopt's multipliers, and its maximum of the dual."""
    cvxopt = pytest.importorskip("cvxopt", reason="cvxopt has no build for Python 3.15")
    n = len(y)
    box, limits = np.vstack([-np.eye(n), np.eye(n)]), np.repeat([0.0, C], n)
    problem = np.outer(y, y) * K, -np.ones(n), box, limits, y[None], np.zeros(1)
    options = {"show_progress": False, "abstol": 1e-10, "reltol": 1e-10}
    answer = cvxopt.solvers.qp(*map(cvxopt.matrix, problem), options=options)
    assert answer["status"] == "optimal"
    return np.ravel(answer["x"]), -answer["primal objective"]


def test_the_tumours_are_scikit_learns_with_malignant_positive():
    X, y = svm_tools.load_cancer()
    theirs, benign = load_breast_cancer(return_X_y=True)
    assert_allclose(X, theirs)
    assert np.array_equal(y, 1 - 2 * benign)


def test_the_folds_test_each_point_once_and_share_each_class():
    _, y = svm_tools.load_cancer()
    folds = svm_tools.five_folds(y, np.random.default_rng(0))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(569))
    for train, test in folds:
        assert sorted([*train, *test]) == list(range(569))
        assert np.sum(y[test] > 0) in (42, 43)


def test_the_hinge_loss_matches_scikit_learn_and_bounds_the_errors():
    scores, y = np.repeat(np.arange(-8, 9) / 4, 2), np.tile([1.0, -1.0], 17)
    assert svm.hinge_losses(scores, y).mean() == pytest.approx(hinge_loss(y, scores))
    assert np.all(svm.hinge_losses(scores, y) >= svm.zero_one_losses(scores, y))


def test_the_kernels_match_scikit_learn():
    A, B = np.split(np.random.default_rng(0).normal(1, 1, size=(11, 3)), [4])
    assert_allclose(svm.linear_kernel(A, B), pairwise.linear_kernel(A, B))
    assert_allclose(svm.polynomial_kernel(A, B, 3, 2.0), pairwise.polynomial_kernel(A, B, 3, 1, 2))
    assert_allclose(svm.rbf_kernel(A, B, 0.3), pairwise.rbf_kernel(A, B, 0.3))
    assert_allclose(svm.rbf_kernel(A + 1e8, B + 1e8, 0.3), pairwise.rbf_kernel(A, B, 0.3), rtol=1e-6)


def test_the_subgradient_matches_finite_differences():
    X, y = overlapping()
    for v in np.random.default_rng(0).normal(size=(5, 3)):
        expected = approx_fprime(v, lambda v: svm.primal_objective(X, y, v[:2], v[2], 0.7))
        assert_allclose(np.append(*svm.subgradient(X, y, v[:2], v[2], 0.7)), expected, atol=1e-4)


def test_the_subgradient_at_a_kink_gives_a_plane_below_the_objective():
    X, y, w, b = np.array([[1.0], [3.0], [2.5]]), np.array([-1.0, 1.0, 1.0]), np.ones(1), -2.0
    height, slope = svm.primal_objective(X, y, w, b, 2.0), np.append(*svm.subgradient(X, y, w, b, 2.0))
    for step in np.random.default_rng(0).normal(0, 0.3, size=(100, 2)):
        assert svm.primal_objective(X, y, w + step[0], b + step[1], 2.0) >= height + slope @ step


def test_r_is_the_gradient_of_the_dual():
    X, y = overlapping()
    K, beta = svm.rbf_kernel(X, X, 0.5), y * np.random.default_rng(0).random(40)
    expected = approx_fprime(beta, lambda beta: svm.dual_objective(K, y, y * beta))
    assert_allclose(y - svm.decision_values(K, y, y * beta, 0.0), expected, atol=1e-4)


@pytest.mark.parametrize("C", [0.01, 0.3, 3.0])
def test_descent_comes_within_two_percent_of_cvxopts_minimum(C):
    X, y = overlapping()
    _, least = quadratic_programme(X @ X.T, y, C)
    w, b = svm.fit_primal(X, y, C)
    assert least - 1e-8 <= svm.primal_objective(X, y, w, b, C) <= 1.02 * least
    assert svm.hinge_objective(X, y, w, b, 1 / C) == pytest.approx(least / C, rel=0.02)


@pytest.mark.parametrize("C", [0.05, 2.0])
@pytest.mark.parametrize("kernel", KERNELS)
def test_smo_reaches_the_dual_optimum_of_cvxopt_and_scikit_learn(kernel, C):
    X, y = overlapping()
    K = KERNELS[kernel](X, X)
    exact, most = quadratic_programme(K, y, C)
    assert svm.dual_objective(K, y, exact) == pytest.approx(most)
    assert svm.duality_gap(K, y, exact, svm.intercept(K, y, exact, C), C) == pytest.approx(0, abs=1e-6)

    oracle = SVC(C=C, kernel="precomputed", tol=1e-8).fit(K, y)
    assert svm.dual_objective(K, y, multipliers(oracle, 40)) == pytest.approx(most)

    alpha = svm_tools.feasible(svm.solve_dual(K, y, C), y, C)
    b = svm.intercept(K, y, alpha, C)
    assert svm.dual_objective(K, y, alpha) == pytest.approx(most, rel=1e-5)
    assert svm.kkt_residuals(K, y, alpha, b, C).max() <= 1e-3 * C
    assert_allclose(svm.decision_values(K, y, alpha, b), oracle.decision_function(K), atol=0.01)


@pytest.mark.parametrize("C", [0.001, 1.0])
def test_w_and_b_from_scikit_learns_multipliers_are_its_own(C):
    X, y = svm_tools.blobs(40, 2, np.random.default_rng(0))
    oracle = SVC(C=C, kernel="linear", tol=1e-8).fit(X, y)
    alpha = multipliers(oracle, 40)
    assert np.any((alpha > 0) & (alpha < C)) == (C == 1)
    assert_allclose(svm.weights(X, y, alpha), oracle.coef_[0])
    assert svm.intercept(X @ X.T, y, alpha, C) == pytest.approx(oracle.intercept_[0], abs=1e-4)


def test_steps_raise_the_dual_and_close_a_gap_that_is_the_sum_of_the_residuals():
    X, y = overlapping()
    K, alpha, rng, duals = X @ X.T, np.zeros(40), np.random.default_rng(0), []
    for _ in range(200):
        for i, j in rng.permutation(40).reshape(-1, 2):
            alpha = svm.smo_step(K, y, alpha, i, j, 0.3)
            duals.append(svm.dual_objective(K, y, alpha))
        b = rng.normal()
        gap, residuals = svm.duality_gap(K, y, alpha, b, 0.3), svm.kkt_residuals(K, y, alpha, b, 0.3)
        assert gap == pytest.approx(svm.primal_objective(X, y, svm.weights(X, y, alpha), b, 0.3) - duals[-1])
        assert gap == pytest.approx(residuals.sum())
        assert residuals.min() >= -1e-12
    assert np.diff(duals).min() >= -1e-12
    assert svm.duality_gap(K, y, alpha, svm.intercept(K, y, alpha, 0.3), 0.3) <= 1e-3 * 40 * 0.3


def test_a_large_c_gives_the_hard_margin_on_the_experiments_blobs():
    X, y = svm_tools.blobs(40, 4.5, np.random.default_rng(2))
    alpha = svm.solve_dual(X @ X.T, y, 10.0)
    w, b = svm.weights(X, y, alpha), svm.intercept(X @ X.T, y, alpha, 10.0)
    assert_allclose(svm.solve_dual(X @ X.T, y, 1e6), alpha)
    assert svm.geometric_margin(X, y, w, b) == pytest.approx(alpha.sum() ** -0.5, rel=2e-3)
    oracle = SVC(C=1e6, kernel="linear", tol=1e-8).fit(X, y)
    canonical = np.append(*svm.canonical(X, y, 7 * w, 7 * b))
    assert_allclose(canonical, np.append(oracle.coef_, oracle.intercept_), rtol=5e-3)


def test_deleting_all_but_the_support_vectors_changes_no_score():
    X, y = overlapping()
    K = svm.rbf_kernel(X, X, 0.5)
    alpha = svm.solve_dual(K, y, 2.0)
    kept = alpha > 0
    assert kept.sum() < 30
    small = K[kept][:, kept]
    again = svm.solve_dual(small, y[kept], 2.0)
    scores = svm.decision_values(K[:, kept], y[kept], again, svm.intercept(small, y[kept], again, 2.0))
    assert_allclose(scores, svm.decision_values(K, y, alpha, svm.intercept(K, y, alpha, 2.0)), atol=0.01)


@pytest.mark.parametrize(("C", "gamma"), [(0.1, None), (1.0, 1 / 30)])
def test_held_out_tumours_get_scikit_learns_scores_and_the_handouts_accuracy(C, gamma):
    X, y = svm_tools.load_cancer()
    train, test = svm_tools.five_folds(y, np.random.default_rng(0))[0]
    machine = SVC(C=C, kernel="rbf" if gamma else "linear", gamma=gamma or "scale", tol=1e-8)
    oracle = make_pipeline(StandardScaler(), machine).fit(X[train], y[train])
    _, _, scores = svm.fit_and_score(X[train], y[train], X[test], C, gamma)
    assert_allclose(scores, oracle.decision_function(X[test]), rtol=1e-3, atol=0.01)
    assert held_out_accuracy(C, gamma) >= 0.975
