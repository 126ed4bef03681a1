"""Checks that you can work by hand. Those of the reasoning questions and the challenge test only the form.

A check of weight 0 carries no points itself: it warns of a mistake that hidden checks charge for.
"""

import math

import numpy as np
from pac_tools import challenge_error, read_coin, read_problem

from autograder.checkkit import array, close, equal, number, parts, require, weight

# A false alarm (truth 0, prediction 1) costs 5, and a miss (truth 1, prediction 0) costs 1.
COSTS = np.array([[0.0, 5.0], [1.0, 0.0]])


def test_risk__sample(student):
    """averages two false alarms and a miss over five points"""
    close(student.empirical_risk(np.array([1, 1, 0, 1, 0]), np.array([0, 0, 1, 1, 0]), COSTS), 2.2)


def test_risk__column(student):
    """accepts predictions as a column"""
    close(student.empirical_risk(np.array([[1], [0], [0], [0]]), np.array([1, 0, 0, 1]), COSTS), 0.25)


def test_risk__distribution(student):
    """weights each loss by its probability"""
    joint = np.array([[0.1, 0.4], [0.2, 0.1], [0.0, 0.2]])
    close(student.true_risk(np.array([1, 0, 0]), joint, COSTS), 0.8)
    # One point and three labels. Predicting 0 costs 0, 1 or 4.
    loss = np.array([[0.0, 1.0, 2.0], [1.0, 0.0, 1.0], [4.0, 1.0, 0.0]])
    close(student.true_risk(np.array([0]), np.array([[0.5, 0.3, 0.2]]), loss), 1.1)


@weight(0)
def test_risk__label_not_in_the_sample(student):
    """charges for a predicted label that is nowhere in y"""
    close(student.empirical_risk(np.array([1, 1, 0]), np.array([0, 0, 0]), COSTS), 10 / 3)


@weight(0)
def test_risk__impossible_point(student):
    """charges nothing for a point of probability 0"""
    close(student.true_risk(np.array([1, 0]), np.array([[0.25, 0.75], [0.0, 0.0]]), COSTS), 1.25)


def test_bayes__zero_one(student):
    """predicts the likelier of 0 and 1, and 1 at a tie"""
    equal(student.bayes_classifier(np.array([0.1, 0.5, 0.7]), 0), np.array([0, 1, 1]))


def test_bayes__plus_minus(student):
    """predicts the likelier of -1 and 1, and 1 at a tie"""
    equal(student.bayes_classifier(np.array([0.8, 0.0, 0.5, 0.4]), -1), np.array([1, -1, 1, -1]))


def test_bayes__error(student):
    """finds the Bayes error on three points"""
    close(student.bayes_error(np.array([0.5, 0.3, 0.2]), np.array([0.9, 0.2, 0.5])), 0.21)


@weight(0)
def test_bayes__almost_a_tie(student):
    """does not take a value just below 1/2 for a tie"""
    equal(student.bayes_classifier(np.array([0.5 - 1e-9, 0.5, 0.25]), 0), np.array([0, 1, 0]))


def test_erm__fewest_errors(student):
    """picks the hypothesis with the fewest errors"""
    predictions = np.array([[0, 1, 0, 0], [1, 1, 0, 1], [1, 0, 1, 1]])
    index, risk = parts(student.erm(predictions, np.array([1, 0, 1, 0]), 1 - np.eye(2)), "index", "risk")
    close(risk, 0.25, "the risk")
    equal(index, 2, "the index")


def test_erm__unequal_costs(student):
    """prefers two misses to one false alarm"""
    predictions = np.array([[1, 1, 1, 0], [0, 0, 0, 0], [1, 0, 0, 1]])
    index, risk = parts(student.erm(predictions, np.array([0, 1, 1, 0]), COSTS), "index", "risk")
    close(risk, 0.5, "the risk")
    equal(index, 1, "the index")


@weight(0)
def test_erm__right_labels_may_cost(student):
    """looks past a row with no errors, when a right label costs more than a wrong one"""
    loss = np.array([[2.0, 1.0], [1.0, 0.0]])
    close(student.erm(np.array([[0, 0, 1], [1, 0, 1]]), np.array([0, 0, 1]), loss), (1, 1.0))


def test_memoriser__seen_and_unseen(student):
    """repeats the labels it has seen, and says 0 elsewhere"""
    X_train, y_train = np.array([[0.1, 0.2], [0.5, 0.6], [0.9, 0.9]]), np.array([1, 1, 0])
    X = np.array([[0.5, 0.6], [0.9, 0.9], [0.4, 0.4], [0.1, 0.7], [0.1, 0.2]])
    equal(student.memorise(X_train, y_train, X), np.array([1, 0, 0, 0, 1]))


@weight(0)
def test_memoriser__equal_in_value(student):
    """tells 0.5 from the next float up, and takes -0.0 for 0.0"""
    X_train, X = np.array([[0.5, 0.5], [0.0, 1.0]]), np.array([[np.nextafter(0.5, 1), 0.5], [-0.0, 1.0]])
    equal(student.memorise(X_train, np.array([1, 1]), X), np.array([0, 1]))


def test_rectangles__fit(student):
    """wraps the tasty papayas tightly, and gives None when there are none"""
    X = np.array([[0.2, 0.7], [0.9, 0.1], [0.5, 0.4], [0.3, 0.8]])
    close(student.fit_rectangle(X, np.array([1, 0, 1, 1])), np.array([0.2, 0.5, 0.4, 0.8]))
    answer = student.fit_rectangle(X, np.array([0, 0, 0, 0]))
    require(answer is None, "With no point labelled 1, the answer should be None.", got=answer)
    close(student.fit_rectangle(X, np.array([0, 1, 1, 1])), np.array([0.3, 0.9, 0.1, 0.8]))
    close(student.fit_rectangle(X, np.array([0, 0, 1, 0])), np.array([0.5, 0.5, 0.4, 0.4]))


def test_rectangles__predict(student):
    """counts edges and corners as inside"""
    X = np.array([[0.3, 0.6], [0.3, 0.9], [0.2, 0.6], [0.5, 0.8], [0.7, 0.1]])
    equal(student.predict_rectangle(np.array([0.2, 0.5, 0.4, 0.8]), X), np.array([1, 0, 1, 1, 0]))


def test_rectangles__error(student):
    """measures a rectangle inside the target, one across its edge, and one apart from it"""
    target = np.array([0.0, 0.5, 0.0, 0.4])
    close(student.rectangle_error(np.array([0.1, 0.4, 0.1, 0.3]), target), 0.14)
    close(student.rectangle_error(np.array([0.3, 0.8, 0.0, 0.2]), target), 0.22)
    close(student.rectangle_error(np.array([0.7, 1.0, 0.8, 1.0]), target), 0.26)


@weight(0)
def test_rectangles__edge_at_zero(student):
    """finds a point inside a rectangle that has an edge at 0"""
    X = np.array([[0.25, 0.25], [0.75, 0.25]])
    equal(student.predict_rectangle(np.array([0.0, 0.5, 0.0, 0.5]), X), np.array([1, 0]))


def test_realisable__sample_size(student):
    """rounds 46.05 and 92.10 up, and copes with a class of 2^2000"""
    equal(student.realisable_sample_size(10, 0.1, 0.1), 47)
    equal(student.realisable_sample_size(100, 0.1, 0.01), 93)
    equal(student.realisable_sample_size(2**2000, 0.5, 0.5), 2774)


def test_realisable__epsilon(student):
    """gives the error promised by 50 points"""
    close(student.realisable_epsilon(20, 50, 0.2), 0.0921034037)
    close(student.realisable_epsilon(2**2000, 50, 0.5), 2001 * math.log(2) / 50)


def test_realisable__failure_bounds(student):
    """gives both bounds, capped at 1"""
    close(student.failure_bounds(4, 3, 0.5), (0.5, 4 * math.exp(-1.5)))
    close(student.failure_bounds(100, 3, 0.5), (1.0, 1.0))
    close(student.failure_bounds(6, 3, 0.5), (0.75, 1.0))
    close(student.failure_bounds(2**2000, 2001, 0.5), (0.5, 1.0))


@weight(0)
def test_realisable__tiny_power(student):
    """multiplies 2^1000 by 2^-1100, which alone is too small for a float"""
    close(student.failure_bounds(2**1000, 1100, 0.5), (2.0**-100, 1.0), rtol=1e-3, atol=0)


def rate_on_two_points(student, rng, epsilon):
    """One draw from two equally likely points. Row 0 is right, and each other row is wrong on one point."""
    H = np.array([[0, 1], [1, 1], [0, 0], [1, 1], [0, 0]])
    return student.failure_rate(H, np.array([0, 1]), np.array([0.5, 0.5]), 1, epsilon, 20, rng)


def test_simulation__certain_failure(student, rng):
    """fails every trial when some bad hypothesis always survives"""
    close(rate_on_two_points(student, rng, 0.25), 1.0)


def test_simulation__nothing_is_bad(student, rng):
    """does not call a true error of exactly epsilon bad"""
    close(rate_on_two_points(student, rng, 0.5), 0.0)


def test_simulation__rare_point(student, rng):
    """misses a point of probability 1/8 twice in about (7/8)^2 of trials"""
    H, f, p_x = np.array([[0, 1, 1], [0, 1, 0]]), np.array([0, 1, 1]), np.array([0.5, 0.375, 0.125])
    rate = number(student.failure_rate(H, f, p_x, 2, 0.1, 1000, rng))
    # A right answer is more than 0.109 from 0.766 with probability under 1e-10, by Hoeffding's inequality.
    close(round(4 * rate) / 4, 0.75, "the failure rate, to the nearest quarter")
    rates = {number(student.failure_rate(H, f, p_x, 2, 0.1, 200, np.random.default_rng(1))) for _ in range(3)}
    require(len(rates) == 1, "Equal generators should give equal rates.", got="different")


@weight(0)
def test_simulation__uses_the_generator(student):
    """gives different rates with different generators"""
    H, f, p_x = np.array([[0, 1]]), np.array([0, 0]), np.array([0.5, 0.5])
    # Nine right rates are all equal with probability under 1e-9.
    rates = {number(student.failure_rate(H, f, p_x, 1, 0.1, 200, np.random.default_rng(n))) for n in range(9)}
    require(len(rates) > 1, "Nine different generators gave the same rate.", got="fixed")


def test_agnostic__deviation(student):
    """gives the deviation allowed with 200 points"""
    close(student.uniform_deviation(10, 200, 0.2), 0.1072983013)
    close(student.uniform_deviation(2**2000, 200, 0.5), math.sqrt(2002 * math.log(2) / 400))


def test_agnostic__sample_size(student):
    """rounds 921.03 up, and copes with a class of 2^2000"""
    equal(student.agnostic_sample_size(10, 0.1, 0.2), 922)
    equal(student.agnostic_sample_size(2**2000, 0.5, 0.5), 11102)  # 8 * 2002 * log 2 is 11101.4


def test_spam__threshold_is_included(student):
    """puts a value equal to the threshold on the upper side"""
    X, y = np.array([[5.0, 1.0], [1.0, 2.0], [4.0, 3.0], [2.0, 4.0]]), np.array([-1, -1, 1, 1])
    equal(student.best_stump(X, y, np.array([3.0, 2.0])), (1, 3.0, 1))


def test_spam__negative_sign(student):
    """finds a stump that predicts 1 for small values"""
    X, y = np.array([[1.0], [2.0], [3.0], [4.0], [5.0]]), np.array([1, 1, -1, -1, -1])
    equal(student.best_stump(X, y, np.array([4.5, 2.5, 3.5])), (0, 2.5, -1))


def test_spam__gap(student):
    """compares four stumps on four training points and two test points"""
    X_train, y_train = np.array([[1.0], [2.0], [3.0], [4.0]]), np.array([-1, -1, 1, 1])
    X_test, y_test = np.array([[3.0], [4.0]]), np.array([-1, 1])
    answer = student.gap_and_bound(X_train, y_train, X_test, y_test, np.array([3.5, 2.5]), 0.5)
    gap, bound = parts(answer, "gap", "bound")
    close(gap, 0.5, "the gap")
    close(bound, 0.5887050113, "the bound")
    # Negating every label swaps each stump's errors with its opposite's, so the largest gap is the same.
    answer = student.gap_and_bound(X_train, -y_train, X_test, -y_test, np.array([3.5, 2.5]), 0.5)
    close(parts(answer, "gap", "bound")[0], 0.5, "the gap")


@weight(0)
def test_spam__one_sided_stump(student):
    """chooses a threshold that leaves every point on one side, when that is best"""
    X, y = np.array([[1.0], [2.0], [3.0]]), np.array([1, 1, 1])
    close(student.best_stump(X, y, np.array([2.0, 0.0])), (0, 0.0, 1))


@weight(0)
def test_spam__bound_above_one(student):
    """leaves a bound above 1 as it is"""
    X, y = np.array([[1.0], [3.0]]), np.array([-1, 1])
    close(student.gap_and_bound(X, y, X, y, np.array([2.0]), 0.001), (0.0, np.sqrt(np.log(4000) / 4)))


def test_tight__form(student):
    """returns three hypotheses, the true labels and a distribution"""
    read_problem(student.hardest_problem(3, 0.2, 10), 3)


def test_more_data__form(student):
    """returns a probability and a loss matrix"""
    read_coin(student.more_data_hurts(3))


def test_shatter__form(student):
    """returns four points with three features, and five with five"""
    for shape in [(4, 3), (5, 5)]:
        array(student.shattered_points(*shape), shape, "the points")


def test_challenge__form(student, rng):
    """returns a rectangle"""
    challenge_error(student.guess_rectangle, rng, islands=3)
