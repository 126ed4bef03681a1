"""Checks that you can work by hand. Those of the reasoning questions and the challenge test only the form.

A check of weight 0 carries no points itself: it warns of a mistake that hidden checks charge for.
"""

import numpy as np
from svm_tools import challenge_accuracy, feasible, read_data, read_proofs

from autograder.checkkit import array, close, equal, keeps_arguments, number, parts, require, weight


def plane():
    """Three points, and a classifier that gives them the scores 10, -2.5 and 4."""
    X = np.array([[4.0, 2.0], [0.5, 1.5], [2.0, 2.0]])
    return X, np.array([1.0, -1.0, 1.0]), np.array([3.0, 4.0]), -10.0


def line(positions, labels):
    """The Gram matrix and labels of points on a line."""
    return np.outer(positions, positions).astype(float), np.array(labels, dtype=float)


def near(got, expected, within, what):
    """For a solver's answer. Every answer as accurate as the handout asks is within this distance."""
    got = array(got, np.shape(expected), what)
    message = f"{what}: expected {expected} to within {within}, got {got.round(4)}."
    require(np.all(np.abs(got - expected) <= within), message, got=np.round(got / within))


def test_losses__predict(student):
    """predicts -1 or +1, and +1 for a score of 0"""
    equal(student.predict(np.array([0.25, -2.0, 0.0])), np.array([1.0, -1.0, 1.0]))


def test_losses__zero_one(student):
    """charges for a score of 0 only when the label is -1"""
    scores, y = np.array([0.5, -2.0, 0.0, 0.0, -3.0]), np.array([1.0, 1.0, 1.0, -1.0, -1.0])
    equal(student.zero_one_losses(scores, y), np.array([0.0, 1.0, 0.0, 1.0, 0.0]))


def test_losses__hinge(student):
    """charges for points inside the margin and on the wrong side"""
    scores, y = np.array([3.0, 0.25, 2.0, -1.0]), np.array([1.0, 1.0, -1.0, -1.0])
    close(keeps_arguments(student.hinge_losses, scores, y), np.array([0.0, 0.75, 3.0, 0.0]))


def test_margins__algebraic(student):
    """takes the worst point, with its sign"""
    X, y, w, b = plane()
    close(student.algebraic_margin(X, y, w, b), 2.5)
    close(student.algebraic_margin(X, np.array([1.0, -1.0, -1.0]), w, b), -4.0)


def test_margins__geometric(student):
    """measures a signed distance"""
    X, y, w, b = plane()
    close(student.geometric_margin(X, y, w, b), 0.5)
    close(student.geometric_margin(X, np.array([1.0, -1.0, -1.0]), w, b), -0.8)


def test_margins__canonical(student):
    """rescales to an algebraic margin of 1, and leaves w as it was"""
    close(keeps_arguments(student.canonical, *plane()), (np.array([1.2, 1.6]), -4.0))


@weight(0)
def test_margins__two_wrong_points(student):
    """takes the worse of two points on the wrong side"""
    X, y = np.array([[1.0], [3.0], [5.0]]), np.array([-1.0, -1.0, 1.0])
    close(student.algebraic_margin(X, y, np.array([1.0]), 0.0), -3.0)


def test_primal__soft_margin(student):
    """adds C times the slacks 0, 3.5 and 5 to half the squared length of w"""
    X, _, w, b = plane()
    close(student.primal_objective(X, np.array([1.0, 1.0, -1.0]), w, b, 4.0), 46.5)


def test_primal__hinge_form(student):
    """puts lambda on the penalty"""
    X, _, w, b = plane()
    close(student.hinge_objective(X, np.array([1.0, 1.0, -1.0]), w, b, 0.2), 11.0)


def test_descent__subgradient(student):
    """is pulled only by the points whose margin is below 1"""
    X = np.array([[4.0, 2.0], [0.5, 1.0], [2.0, -0.5], [0.0, 0.0]])  # margins 6, 0.5, -1 and 2
    y, w = np.array([1.0, 1.0, 1.0, -1.0]), np.array([1.0, 2.0])
    close(keeps_arguments(student.subgradient, X, y, w, -2.0, 3.0), (np.array([-6.5, 0.5]), -6.0))


def test_descent__two_points(student):
    """puts the boundary midway between 13 and 15, and leaves X as it was"""
    X, y = np.array([[13.0], [15.0]]), np.array([-1.0, 1.0])
    w, b = parts(keeps_arguments(student.fit_primal, X, y, 1.0), "w", "b")
    near(w, [1.0], 0.1, "w")
    near(b, -14.0, 0.25, "b")


def test_descent__small_c(student):
    """gives up the negative point when C is small"""
    X, y = np.array([[0.0], [2.0], [2.0], [2.0]]), np.array([-1.0, 1.0, 1.0, 1.0])
    w, b = parts(student.fit_primal(X, y, 0.2), "w", "b")
    near(w, [0.4], 0.125, "w")
    near(b, 0.2, 0.3, "b")


@weight(0)
def test_descent__just_inside_the_margin(student):
    """lets a point with a margin of 0.9999 pull in full"""
    X, y = np.array([[0.9999], [-5.0]]), np.array([1.0, -1.0])
    close(student.subgradient(X, y, np.array([1.0]), 0.0, 2.0), (np.array([-0.9998]), -2.0))


def pairs():
    return np.array([[1.0, 2.0], [0.0, -1.0]]), np.array([[1.0, 2.0], [3.0, 1.0], [0.0, 2.0]])


def test_kernels__linear(student):
    """has a row for each row of A and a column for each row of B"""
    close(student.linear_kernel(*pairs()), np.array([[5.0, 5.0, 4.0], [-2.0, -1.0, -2.0]]))


def test_kernels__polynomial(student):
    """adds c before taking the power"""
    close(student.polynomial_kernel(*pairs(), 3, 2.0), np.array([[343.0, 343.0, 216.0], [0.0, 1.0, 0.0]]))


def test_kernels__rbf(student):
    """multiplies the squared distance by gamma"""
    A = np.array([[1.0, 2.0, 0.0], [0.0, -1.0, 1.0]])
    B = np.array([[1.0, 2.0, 0.0], [3.0, 1.0, 0.0], [0.0, 2.0, 1.0], [1.0, -1.0, 1.0]])
    close(student.rbf_kernel(A, B, 0.1), np.exp([[0.0, -0.5, -0.2, -1.0], [-1.1, -1.4, -0.9, -0.1]]))


def unfinished():
    """Feasible multipliers for the points 1, 2 and 4, which stand for w = 1.25."""
    return *line([1, 2, 4], [-1, 1, 1]), np.array([0.75, 0.5, 0.25])


def test_duality__objective(student):
    """takes half the squared length of w from the sum of the multipliers"""
    close(student.dual_objective(*unfinished()), 1.5 - 1.25**2 / 2)


def test_duality__gap(student):
    """finds the gap when the margins are 0.75, 0.5 and 3"""
    close(student.duality_gap(*unfinished(), -2.0, 3.0), 2.3125)


def test_duality__residuals(student):
    """splits that gap among the three points"""
    close(student.kkt_residuals(*unfinished(), -2.0, 3.0), np.array([0.5625, 1.25, 0.5]))


def solved():
    """An optimum for C = 2, with w = 1 and b = -3. The first two points are at the bound."""
    K, y = line([3.25, 2.5, 7, 2, 4], [-1, 1, 1, -1, 1])
    return K, y, np.array([2.0, 2.0, 0.0, 1.25, 1.25])


def test_recovery__weights(student):
    """sums the points, weighted by multiplier and label"""
    X, y, _, _ = plane()
    close(student.weights(X, y, np.array([0.5, 2.0, 1.5])), np.array([4.0, 1.0]))


def test_recovery__intercept(student):
    """puts the free support vectors on the margin"""
    close(student.intercept(*solved(), 2.0), -3.0)
    # One negative point and four positive ones. Only those at 2 and 4 are support vectors, and w = 1.
    K, y = line([2, 4, 6, 7, 8], [-1, 1, 1, 1, 1])
    close(student.intercept(K, y, np.array([0.5, 0.5, 0.0, 0.0, 0.0]), 2.0), -3.0)


def test_recovery__rounded_multipliers(student):
    """treats multipliers within rounding of 0 or C as not free"""
    K, y, alpha = solved()
    close(student.intercept(K, y, alpha + np.array([-1e-12, -2e-12, 1e-12, 0, 0]), 2.0), -3.0)


def test_recovery__nothing_free(student):
    """picks b from the optimal interval when no multiplier is free"""
    K, y = line([9, 4, 6, 3], [1, -1, 1, -1])  # w = 0.5
    b = number(student.intercept(K, y, np.array([0.0, 0.25, 0.25, 0.0]), 0.25), "b")
    require(-3 - 1e-6 <= b <= -2.5 + 1e-6, f"expected b from -3 to -2.5, got {b:.6g}.")


def test_recovery__new_points(student):
    """scores the new points 0.5 and 5"""
    _, y, alpha = solved()
    K_new = np.outer([0.5, 5], [3.25, 2.5, 7, 2, 4])
    close(student.decision_values(K_new, y, alpha, -3.0), np.array([-2.5, 2.0]))


@weight(0)
def test_recovery__almost_at_a_large_bound(student):
    """takes a multiplier within 1e-9 C of C = 1000 to be at the bound"""
    K, y, alpha = solved()
    alpha = 500 * alpha - np.array([5e-7, 5e-7, 0, 0, 0])
    close(student.intercept(K / 500, y, alpha, 1000.0), -3.0, atol=1e-4)


@weight(0)
def test_recovery__lopsided_with_none_free(student):
    """stays in the optimal interval when every multiplier is at C, and one point is far out"""
    # Here w = 0.13, and no margin may exceed 1: the points at 0 need b >= -1, and that at 12 b <= -0.56.
    b = number(student.intercept(*line([0, 0, 1, 12], [-1, -1, 1, 1]), np.full(4, 0.01), 0.01), "b")
    require(-1.0001 <= b <= -0.5599, f"expected b from -1 to -0.56, got {b:.4g}.", got=b)


def test_smo__inside_the_box(student):
    """takes the best step on a pair, and leaves alpha as it was"""
    K, y, alpha = unfinished()
    close(keeps_arguments(student.smo_step, K, y, alpha, 1, 0, 3.0), np.array([1.5, 1.25, 0.25]))
    close(student.smo_step(K, y, alpha, 2, 0, 3.0), np.array([5 / 9, 0.5, 1 / 18]))


def test_smo__clipped(student):
    """stops when either multiplier reaches C or 0"""
    K, y, alpha = unfinished()
    close(student.smo_step(K, y, alpha, 1, 0, 1.0), np.array([1.0, 0.75, 0.25]))
    close(student.smo_step(K, y, alpha, 2, 1, 1.0), np.array([0.75, 0.75, 0.0]))


def test_smo__same_point_twice(student):
    """goes to the edge of the box when the curvature is 0"""
    close(student.smo_step(*line([2, 2], [-1, 1]), np.array([0.5, 0.5]), 0, 1, 3.0), np.array([3.0, 3.0]))


def test_smo__three_points(student):
    """solves a problem in which every multiplier is free"""
    K, y = np.array([[3.0, 1.0, 1.0], [1.0, 2.0, 0.0], [1.0, 0.0, 2.0]]), np.array([-1.0, 1.0, 1.0])
    near(feasible(student.solve_dual(K, y, 1.5), y, 1.5), [1.0, 0.5, 0.5], 0.1, "alpha")


def test_smo__at_the_bound(student):
    """solves the same problem when C holds a multiplier back"""
    K, y = np.array([[3.0, 1.0, 1.0], [1.0, 2.0, 0.0], [1.0, 0.0, 2.0]]), np.array([-1.0, 1.0, 1.0])
    near(feasible(student.solve_dual(K, y, 0.5), y, 0.5), [0.5, 0.25, 0.25], 0.05, "alpha")


def test_smo__many_steps(student):
    """solves a ring of 40 points with alternating labels, whose multipliers are all 1"""
    y = np.resize([1.0, -1.0], 40)
    K = 5 * np.eye(40) + 2 * np.roll(np.eye(40), 1, axis=0) + 2 * np.roll(np.eye(40), -1, axis=0)
    alpha = feasible(student.solve_dual(K, y, 1.25), y, 1.25)
    near(alpha.min(), 1.0, 0.32, "the smallest multiplier")
    near(alpha.max(), 1.0, 0.32, "the largest multiplier")


@weight(0)
def test_smo__short_step(student):
    """takes a step of one millionth, when the features are large"""
    stepped = student.smo_step(1e6 * np.eye(2), np.array([-1.0, 1.0]), np.zeros(2), 0, 1, 1.0)
    close(stepped, np.full(2, 1e-6), rtol=1e-4, atol=0)


@weight(0)
def test_smo__slow_zigzag(student):
    """solves four points that take SMO about two hundred steps"""
    alpha = student.solve_dual(*line([0, 3, 4, 5], [-1, 1, -1, 1]), 200.0)
    near(alpha, [40.08, 200.0, 200.0, 40.08], 5, "alpha")


@weight(0)
def test_smo__large_c(student):
    """closes the gap on two points when C is 2000"""
    # With both multipliers at a, the gap is 4 a^2 - 2 a + C max(0, 2 - 4 a). It may be 0.001 N C = 4.
    K, y = line([-1, 1], [-1, 1])
    alpha = feasible(student.solve_dual(K, y, 2000.0), y, 2000.0)
    message = f"expected both multipliers from 0.49 to 1.3, got {alpha.round(4)}."
    require(np.all((alpha >= 0.49) & (alpha <= 1.3)), message, got=alpha.round(2))


def two_tumours(student, C, gamma, best, kernel_differences):
    """Standardised, the training points are (-1, -1) and (1, 1), and the test points (2, 2) and (1, 0)."""
    X_train, y = np.array([[0.0, 10.0], [4.0, 30.0]]), np.array([-1.0, 1.0])
    X_test = np.array([[6.0, 40.0], [4.0, 20.0]])
    answer = keeps_arguments(student.fit_and_score, X_train, y, X_test, C, gamma)
    alpha, b, scores = parts(answer, "alpha", "b", "scores")
    alpha = feasible(alpha, y, C)
    near(alpha, [best, best], 0.05 * C, "alpha")
    near(b, 0.0, 0.05, "b")
    # Both multipliers are equal, so a score is b + alpha (k(x, x_2) - k(x, x_1)).
    differences = (array(scores, (2,), "the scores") - number(b, "b")) / alpha[1]
    close(differences.round(3), np.round(kernel_differences, 3), "(scores - b) / alpha")


def test_cancer__linear(student):
    """standardises by the training points, and fits a linear SVM"""
    two_tumours(student, 1.0, None, 0.25, [8.0, 2.0])


def test_cancer__rbf(student):
    """does the same with an RBF kernel"""
    two_tumours(student, 2.0, 0.25, 1 / (1 - np.exp(-2)), np.exp([-0.5, -0.25]) - np.exp([-4.5, -1.25]))


def test_impostors__form(student):
    """gives None, or points and a vector, for each of the six candidates"""
    read_proofs(student.refute_kernels())


def test_transfer__form(student):
    """returns twice as many multipliers, an intercept and a price"""
    X, y = np.array([[1.0], [3.0]]), np.array([-1.0, 1.0])
    answer = student.transfer(X, y, np.array([0.25, 0.25]), -1.0, 0.25, 2.0, np.array([5.0]))
    alpha, b, C = parts(answer, "new_alpha", "new_b", "new_C")
    array(alpha, (4,), "new_alpha")
    number(b, "new_b")
    number(C, "new_C")


def test_sacrifice__form(student):
    """returns up to twelve labelled points in the plane"""
    read_data(student.sacrificed_point())


def test_challenge__form(student, rng):
    """returns a score for each test signal"""
    challenge_accuracy(student.classify_signals, rng, problems=1)
