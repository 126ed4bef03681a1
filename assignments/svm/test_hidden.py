"""Checks against the reference, on seeded inputs.

A solver is never compared with another solver. Its answer is judged by a certificate that is computed from
the answer itself: the duality gap, or the primal objective beside a minimum that is known by construction.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from svm_tools import (
    CANDIDATES,
    challenge_accuracy,
    feasible,
    five_folds,
    load_cancer,
    read_data,
    read_proofs,
)

from autograder.checkkit import array, close, equal, keeps_arguments, number, parts, require


def labels(rng, n):
    """Both labels, in unequal numbers if n > 2, and in random order."""
    return rng.permutation(np.where(np.arange(n) < max(1, n // 3), 1.0, -1.0)) * rng.choice([-1, 1])


def classifier(rng, margins, d):
    """Off-centre points X, with y, w and b, that have these algebraic margins."""
    y, w, b = labels(rng, len(margins)), rng.uniform(0.6, 2, d) * rng.choice([-1, 1], d), rng.uniform(2, 4)
    X = rng.normal(2, 1.5, size=(len(y), d))
    return X + np.outer(y * rng.permutation(margins) - X @ w - b, w / (w @ w)), y, w, b


def mixed(rng, n):
    """Margins on the wrong side, inside the margin and beyond it, none near 0 or 1."""
    return np.resize([-1.5, 0.5, 2.5, 0.5, 1.5], n) + rng.uniform(-0.4, 0.4, n)


class Optimum(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    alpha: np.ndarray
    w: np.ndarray
    b: float


def planted(rng, n, d, C, bound=2, free=True):
    """Points built around multipliers and margins that meet the KKT conditions, and so are optimal.

    Each class has `bound` multipliers at C. With `free`, three more lie well inside the box. Without, b is
    only one point of an optimal interval. The other margins keep clear of 1, so no seed gives a near-tie.
    """
    shares = rng.uniform(0.2, 0.4, 2)
    inside = [*shares, shares.sum()] if free else []
    zeros = n - 2 * bound - len(inside)
    alpha = C * np.r_[np.ones(2 * bound), inside, np.zeros(zeros)]
    y = np.r_[np.repeat([1.0, -1.0], bound), [1, 1, -1][: len(inside)], np.resize([1, -1, -1, -1], zeros)]
    y *= rng.choice([-1, 1])
    at_bound = np.r_[rng.uniform(-0.2, -0.1, min(bound, 1)), rng.uniform(0.4, 0.8, max(2 * bound - 1, 0))]
    margins = np.r_[at_bound, np.ones(len(inside)), rng.uniform(1.2, 2, zeros)]
    # w = sum(alpha y x) holds along w as |w|^2 = sum(alpha margins), and across w by the projection below.
    length, beta = np.sqrt(alpha @ margins), alpha * y
    across = rng.uniform(-1, 1, size=(n, d - 1))
    if free:  # the two free points of one class stay apart, which keeps the dual well conditioned
        across[2 * bound : 2 * bound + 2] = [[0.8], [-0.8]]
    across = (across - np.outer(beta, beta @ across) / (beta @ beta)) / length
    Q = np.linalg.qr(rng.normal(size=(d, d)))[0]
    w, b = length * Q[0], rng.uniform(3, 5) * rng.choice([-1, 1])
    X = np.column_stack([(y * margins - b) / length, across + rng.normal(size=d - 1)]) @ Q
    order = rng.permutation(n)
    return Optimum(X[order], y[order], alpha[order], w, b)


def test_losses__predictions(student, reference, rng):
    """predicts from tiny, large and zero scores, and counts the errors"""
    scores = np.r_[rng.normal(0, 2, 12), 0.0, 0.0, -0.0, 1e-12, -1e-12, -0.5, 0.5]
    y, order = np.r_[labels(rng, 12), 1, -1, 1, -1, -1, 1, 1], rng.permutation(19)
    scores, y = scores[order], y[order]
    equal(keeps_arguments(student.predict, scores), reference.predict(scores), "the predictions")
    losses = keeps_arguments(student.zero_one_losses, scores, y)
    equal(losses, reference.zero_one_losses(scores, y), "the 0-1 losses")


def test_losses__hinge(student, reference, rng):
    """gives the hinge loss on both sides of the margin, on it, and for one point"""
    for margins in (np.r_[mixed(rng, 10), 0.0, 1.0], mixed(rng, 1)):
        y = labels(rng, len(margins))
        close(keeps_arguments(student.hinge_losses, y * margins, y), reference.hinge_losses(y * margins, y))


def margin_cases(rng):
    return [classifier(rng, rng.uniform(0.2, 3, 9), 4), classifier(rng, mixed(rng, 6), 6)]


def test_margins__algebraic(student, reference, rng):
    """finds the algebraic margin, whether or not the classes are separated"""
    for case in margin_cases(rng):
        close(keeps_arguments(student.algebraic_margin, *case), reference.algebraic_margin(*case))


def test_margins__geometric(student, reference, rng):
    """finds the geometric margin, whatever the length of w"""
    for (X, y, w, b), scale in zip(margin_cases(rng), (0.05, 7)):
        case = X, y, scale * w, scale * b
        close(keeps_arguments(student.geometric_margin, *case), reference.geometric_margin(*case))


def test_margins__canonical(student, reference, rng):
    """scales w and b up or down to a margin of 1"""
    for low, n, d in [(0.1, 8, 3), (2.0, 3, 6), (0.2, 4, 1)]:
        case = classifier(rng, rng.uniform(low, 4 * low, n), d)
        close(keeps_arguments(student.canonical, *case), reference.canonical(*case))


def objective_cases(rng):
    for margins, d, weight in [(mixed(rng, 11), 3, 4), (mixed(rng, 5), 5, 0.1), (rng.uniform(2, 3, 4), 1, 3)]:
        yield *classifier(rng, margins, d), weight * rng.uniform(0.8, 1.2)


def test_primal__soft_margin(student, reference, rng):
    """matches P for large and small C, with and without slack"""
    for case in objective_cases(rng):
        close(keeps_arguments(student.primal_objective, *case), reference.primal_objective(*case))


def test_primal__hinge_form(student, reference, rng):
    """matches H for large and small lambda, with and without slack"""
    for case in objective_cases(rng):
        close(keeps_arguments(student.hinge_objective, *case), reference.hinge_objective(*case))


def test_descent__subgradient(student, reference, rng):
    """gives the gradient where there is one, and a subgradient at a kink"""
    beside_the_kink = *classifier(rng, [1 - 1e-4, 1 + 1e-4, 0.5], 2), 2.0
    for case in [*objective_cases(rng), beside_the_kink]:
        close(keeps_arguments(student.subgradient, *case), reference.subgradient(*case))
    # Whole numbers, so that the first point's margin is exactly 1.
    X, y, w, C = rng.integers(1, 9, size=(1, 3)) + [[0.0], [1], [2]], np.array([1.0, -1, 1]), np.ones(3), 2.5
    b = 1 - X[0].sum()
    g_w, g_b = parts(student.subgradient(X, y, w, b, C), "g_w", "g_b")
    share = np.clip(1 - number(g_b, "g_b") / C, 0, 1)
    close((g_w, g_b), (w + C * X[1] - share * C * X[0], C - share * C), "the nearest subgradient at a kink")


def near_the_minimum(student, reference, best, C):
    w, b = parts(keeps_arguments(student.fit_primal, best.X, best.y, C), "w", "b")
    reached = reference.primal_objective(best.X, best.y, array(w, best.w.shape, "w"), number(b, "b"), C)
    least = reference.primal_objective(best.X, best.y, best.w, best.b, C)
    message = f"P is {reached:.6g} at your (w, b), which is over 2% above its minimum, {least:.6g}."
    require(reached <= 1.02 * least, message, got=np.round(reached / least, 1))


def test_descent__overlapping(student, reference, rng):
    """gets within 2% of the minimum on overlapping, off-centre classes"""
    near_the_minimum(student, reference, planted(rng, 20, 3, 0.2, bound=4), 0.2)


def test_descent__large_c(student, reference, rng):
    """gets within 2% of the minimum when C is above 1"""
    near_the_minimum(student, reference, planted(rng, 12, 2, 3.0), 3.0)


def kernel_cases(rng):
    for m, n, d in [(4, 7, 3), (5, 5, 5), (1, 3, 1)]:
        yield rng.normal(0.5, 1, size=(m, d)), rng.normal(-0.3, 1, size=(n, d))


def test_kernels__linear(student, reference, rng):
    """matches the linear kernel between two different sets"""
    for A, B in kernel_cases(rng):
        close(keeps_arguments(student.linear_kernel, A, B), reference.linear_kernel(A, B))


def test_kernels__polynomial(student, reference, rng):
    """matches the polynomial kernel for several degrees, with c = 0 among the constants"""
    for (A, B), degree, c in zip(kernel_cases(rng), (3, 2, 1), (rng.uniform(1.5, 3), 0.0, 0.5)):
        expected = reference.polynomial_kernel(A, B, degree, c)
        close(keeps_arguments(student.polynomial_kernel, A, B, degree, c), expected)


def test_kernels__rbf(student, reference, rng):
    """matches the RBF kernel, between two sets and within one"""
    X = rng.normal(3, 1, size=(6, 4))
    for A, B in [*kernel_cases(rng), (X, X)]:
        gamma = rng.uniform(0.1, 0.4)
        close(keeps_arguments(student.rbf_kernel, A, B, gamma), reference.rbf_kernel(A, B, gamma))


def dual_cases(reference, rng):
    """(K, y, alpha, b, C), with multipliers at 0, at C and between: two far from optimal, and one optimal."""
    C = rng.uniform(2, 3)
    X, y, alpha, _, b = planted(rng, 12, 3, C)
    other = rng.normal(1, 1, size=X.shape)
    yield reference.rbf_kernel(other, other, 0.3), y, alpha / 10, rng.uniform(1.1, 1.5), C / 10
    yield other @ other.T, y, alpha, rng.uniform(-2, -1), C
    yield X @ X.T, y, alpha, b, C


def test_duality__objective(student, reference, rng):
    """matches G for linear and RBF kernels"""
    for K, y, alpha, _, _ in dual_cases(reference, rng):
        close(keeps_arguments(student.dual_objective, K, y, alpha), reference.dual_objective(K, y, alpha))


def test_duality__gap(student, reference, rng):
    """matches the gap away from the optimum, and closes it there"""
    for case in dual_cases(reference, rng):
        close(keeps_arguments(student.duality_gap, *case), reference.duality_gap(*case))


def test_duality__residuals(student, reference, rng):
    """matches the residuals of multipliers at 0, at C and between"""
    for case in dual_cases(reference, rng):
        close(keeps_arguments(student.kkt_residuals, *case), reference.kkt_residuals(*case))


def test_recovery__weights_and_scores(student, reference, rng):
    """recovers w, and scores fewer, as many and more new points"""
    for n, d, m in [(10, 3, 1), (9, 9, 9), (9, 2, 12)]:
        X, y, alpha, w, b = planted(rng, n, d, rng.uniform(0.3, 3))
        close(keeps_arguments(student.weights, X, y, alpha), w, "w")
        K_new = reference.rbf_kernel(X.mean(axis=0) + rng.normal(size=(m, d)), X, 0.2)
        scores = keeps_arguments(student.decision_values, K_new, y, alpha, b)
        close(scores, reference.decision_values(K_new, y, alpha, b), "the scores")


def test_recovery__intercept(student, rng):
    """finds b among bound and zero multipliers, even when rounding has moved them"""
    for n, d, C, noise in [(14, 3, 0.4, 0), (11, 2, 5.0, 0), (12, 4, 0.5, 1e-11)]:
        X, y, alpha, _, b = planted(rng, n, d, C)
        alpha = np.clip(alpha, noise * C, C - noise * C)
        close(keeps_arguments(student.intercept, X @ X.T, y, alpha, C), b, "b", atol=1e-5)
    # The same problem in other units, where a tolerance must grow with C.
    close(student.intercept(X @ X.T / 1e6, y, 1e6 * alpha, 1e6 * C), b, "b", atol=1e-5)


def intercept_between(student, X, y, alpha, C, low, high):
    b = number(student.intercept(X @ X.T, y, alpha, C), "b")
    require(low - 1e-6 <= b <= high + 1e-6, f"expected b from {low:.6g} to {high:.6g}, got {b:.6g}.")


def test_recovery__nothing_free(student, rng):
    """picks b from the optimal interval when no multiplier is free"""
    for n, d, C in [(12, 3, 0.3), (9, 2, 2.0), (10, 2, 0.5), (16, 4, 0.1)]:
        X, y, alpha, w, _ = planted(rng, n, d, C, free=False)
        r, from_below = y - X @ w, (y > 0) == (alpha == 0)
        low, high = r[from_below].max(), r[~from_below].min()
        intercept_between(student, X, y, alpha, C, low, high)
    # One more point, with a multiplier of 0, cuts the interval down to its lowest or its highest tenth.
    tenth = (high - low) / 10
    for label, edge, ends in [(-1, low + tenth, (low, low + tenth)), (1, high - tenth, (high - tenth, high))]:
        more = np.vstack([X, (label - edge) * w / (w @ w)])
        intercept_between(student, more, np.append(y, label), np.append(alpha, 0), C, *ends)


def test_smo__steps(student, reference, rng):
    """takes the best step, however short, for either labels, in either direction, up to the box's edges"""
    C = rng.uniform(0.5, 0.8)
    X, y, alpha, _, _ = planted(rng, 8, 2, C, bound=1)
    # Close points give long steps, which the box cuts short, and distant points give short ones.
    for spread in (0.3, 3):
        X = rng.normal(1, spread, size=(8, 4))
        K = X @ X.T
        chosen = np.flatnonzero(alpha).tolist()
        for i, j in [(i, j) for i in chosen for j in chosen if i != j]:
            expected = reference.smo_step(K, y, alpha, i, j, C)
            close(keeps_arguments(student.smo_step, K, y, alpha, i, j, C), expected)
    i, j = int(y.argmin()), int(y.argmax())
    X[i] = X[j]
    K, alpha = np.round(X) @ np.round(X).T, alpha / 2
    for pair in [(i, j), (j, i)]:
        close(student.smo_step(K, y, alpha, *pair, C), reference.smo_step(K, y, alpha, *pair, C))
    # Large features give a tiny step, which is still the whole way to the optimum.
    case = np.diag(rng.uniform(2e5, 4e5, 2)), np.array([1.0, -1.0]), np.zeros(2), 0, 1, C
    close(student.smo_step(*case), reference.smo_step(*case))


def small_gap(reference, K, y, alpha, b, C, what):
    gap, allowed = reference.duality_gap(K, y, alpha, b, C), 1e-3 * len(y) * C
    message = f"The duality gap {what} is {gap:.6g}, but may be at most 0.001 N C = {allowed:.6g}."
    # The extra 1% covers the effect on the gap of the slack that is allowed in the constraints.
    require(gap <= 1.01 * allowed, message, got=np.round(gap / (len(y) * C), 2))


def solves(student, reference, K, y, C):
    alpha = feasible(keeps_arguments(student.solve_dual, K, y, C), y, C)
    small_gap(reference, K, y, alpha, reference.intercept(K, y, alpha, C), C, "with the best b")


def test_smo__singular(student, reference, rng):
    """closes the gap with a singular Gram matrix and repeated points"""
    X, y, _, _, _ = planted(rng, 12, 2, 0.6)
    X, y = np.tile(X, (2, 1)), np.tile(y, 2)
    solves(student, reference, X @ X.T, y, 0.3)


def test_smo__extremes(student, reference, rng):
    """closes the gap when no multiplier reaches C, when none is free, and when SMO needs hundreds of steps"""
    X, y, _, _, _ = planted(rng, 12, 3, 4.0, bound=0)
    solves(student, reference, X @ X.T, y, 6.0)
    X, y, _, _, _ = planted(rng, 14, 2, 0.05, bound=3, free=False)
    solves(student, reference, X @ X.T, y, 0.05)
    # Four multipliers must climb to a large C, in short steps.
    order = rng.permutation(8)
    x, y = np.array([0, 0.45, 1.05, 1.5, 1.9, 2.55, 3, 3.6]), np.array([-1.0, -1, 1, -1, 1, -1, 1, 1])
    solves(student, reference, np.outer(x[order], x[order]), y[order], 50.0)


def test_smo__rbf(student, reference, rng):
    """closes the gap with an RBF kernel on overlapping, unequal classes"""
    y = labels(rng, 30)
    X = rng.normal(size=(30, 3)) + 0.4 * y[:, None]
    solves(student, reference, reference.rbf_kernel(X, X, 0.7), y, 2.0)


tumours = cache(load_cancer)


def cross_validates(student, reference, rng, C, gamma):
    """Five folds of a fresh sample, with the columns shuffled and rescaled."""
    X, y = tumours()
    rows = np.r_[rng.choice(np.flatnonzero(y > 0), 22, False), rng.choice(np.flatnonzero(y < 0), 38, False)]
    X, y = rng.permutation(X[rows] * rng.uniform(0.5, 2, 30), axis=1), y[rows]
    for train, test in five_folds(y, rng):
        answer = keeps_arguments(student.fit_and_score, X[train], y[train], X[test], C, gamma)
        alpha, b, scores = parts(answer, "alpha", "b", "scores")
        alpha, b = feasible(alpha, y[train], C), number(b, "b")
        Z = (X - X[train].mean(axis=0)) / X[train].std(axis=0)
        K = Z @ Z[train].T if gamma is None else reference.rbf_kernel(Z, Z[train], gamma)
        small_gap(reference, K[train], y[train], alpha, b, C, "of your alpha and b")
        expected = reference.decision_values(K[test], y[train], alpha, b)
        scores = array(scores, expected.shape, "the scores")
        worst = np.abs(scores - expected).argmax()
        message = (
            f"Test point {worst} has the score {scores[worst]:.6g}, "
            f"but your own alpha and b give it {expected[worst]:.6g}."
        )
        # The allowance is for a solution that drops multipliers too small to matter.
        require(abs(scores - expected)[worst] <= 1e-3, message, got=np.round(scores[worst], 1))


def test_cancer__linear(student, reference, rng):
    """fits and scores five folds of real tumours with the linear kernel"""
    cross_validates(student, reference, rng, 0.03, None)


def test_cancer__rbf(student, reference, rng):
    """fits and scores five folds of real tumours with an RBF kernel"""
    cross_validates(student, reference, rng, 1.5, rng.uniform(0.02, 0.04))


def expect_verdicts(student, impostor, kernel):
    proofs = read_proofs(student.refute_kernels())
    require(proofs[kernel] is None, f"'{kernel}' is a kernel, so nothing can refute it.", got="accused")
    require(proofs[impostor] is not None, f"'{impostor}' is not a kernel.", got="missed")
    points, v = proofs[impostor]
    ratio = v @ CANDIDATES[impostor](points[:, None], points) @ v / (v @ v)
    require(ratio <= -0.01, f"For '{impostor}', v K v is {ratio:.3g} times v v.", got="no proof")


def test_impostors__min_and_max(student):
    """is right about both min and max"""
    expect_verdicts(student, "max", "min")


def test_impostors__reciprocal_and_window(student):
    """is right about both the reciprocal and the window"""
    expect_verdicts(student, "window", "reciprocal")


def test_impostors__cosine_and_quartic(student):
    """is right about both the cosine and the quartic"""
    expect_verdicts(student, "quartic", "cosine")


def expect_transfer(student, reference, rng, scale, shift):
    C = rng.uniform(0.5, 2)
    X, y, alpha, w, b = planted(rng, 10, 3, C)
    answer = student.transfer(X, y, alpha, b, C, scale, shift)
    new_alpha, new_b, new_C = parts(answer, "new_alpha", "new_b", "new_C")
    new_b, new_C = number(new_b, "new_b"), number(new_C, "new_C")
    require(new_C > 0, "new_C must be positive.", got="negative")
    moved, labels = np.tile(scale * X + shift, (2, 1)), np.tile(y, 2)
    K, new_alpha = moved @ moved.T, feasible(new_alpha, labels, new_C)
    changes = K @ (labels * new_alpha) + new_b - np.tile(X @ w + b, 2)
    message = f"A point's score changes by {np.abs(changes).max():.3g}."
    require(np.abs(changes).max() <= 1e-4, message, got="offset" if np.ptp(changes) <= 1e-4 else "stretched")
    gap = reference.duality_gap(K, labels, new_alpha, new_b, new_C)
    require(gap <= 1e-3 * new_C, f"The scores agree, but the duality gap is {gap:.3g}.", got="gap")


def test_transfer__rescaled(student, reference, rng):
    """carries the optimum to rescaled and doubled data"""
    for scale in (3.0, 0.2, -2.0):
        expect_transfer(student, reference, rng, scale, np.zeros(3))


def test_transfer__moved(student, reference, rng):
    """carries the optimum to data that is moved as well"""
    for scale in (4.0, -0.5):
        expect_transfer(student, reference, rng, scale, rng.normal(2, 1, 3))


def margins_of_row_0(X, y, C):
    """At both ends of the interval of optimal b. The primal is solved directly, as SMO may crawl here."""
    from scipy.optimize import minimize

    n = len(y)
    margins_and_slacks = np.column_stack([y[:, None] * X, y, np.eye(n)])
    prices, is_weight = np.r_[0, 0, 0, np.full(n, C)], np.arange(n + 3) < 2
    w = minimize(
        lambda v: (v[:2] @ v[:2] / 2 + prices @ v, prices + is_weight * v),
        np.r_[0, 0, 0, np.ones(n)],
        jac=True,
        method="SLSQP",
        bounds=[(None, None)] * 3 + [(0, None)] * n,
        constraints={"type": "ineq", "fun": lambda v: margins_and_slacks @ v - 1},
        options={"ftol": 1e-12, "maxiter": 500},
    ).x[:2]
    positives = np.sum(y > 0)
    return y[0] * (X[0] @ w + np.sort(y - X @ w)[positives - 1 : positives + 1])


def test_sacrifice__safe_and_then_wrong(student):
    """has row 0 beyond the margin at C = 0.1, and misclassified at C = 10"""
    X, y = read_data(student.sacrificed_point())
    before, after = margins_of_row_0(X, y, 0.1).min(), margins_of_row_0(X, y, 10).max()
    require(before >= 1.1 - 1e-3, f"At C = 0.1, row 0 can have the margin {before:.3f}.", got="small C")
    require(after <= -0.1 + 1e-3, f"At C = 10, row 0 can have the margin {after:.3f}.", got="large C")


def test_challenge__fresh_patterns(student, rng):
    """classifies well on 12 fresh problems"""
    return challenge_accuracy(student.classify_signals, rng)
