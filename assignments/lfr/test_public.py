"""Checks that you can work by hand.

A check of weight 0 carries no points itself: it warns of a mistake that hidden checks charge for.
"""

import numpy as np
from lfr_challenge import allowed_model, draw_problem
from lfr_forms import applicants, members

from autograder.checkkit import array, close, equal, keeps_arguments, number, parts, require, weight

LOG3 = np.log(3)


def column(*values):
    return np.array(values, dtype=float)[:, None]


def test_groups__discrimination(student):
    """compares the groups' means, whichever is larger"""
    y, s = np.array([0.9, 0.6, 0.9, 0.1, 0.5]), np.array([0, 0, 0, 1, 1])
    close(student.discrimination(y, s), 0.5)  # 0.8 against 0.3
    close(student.discrimination(y, 1 - s), 0.5)
    close(student.discrimination(y / 2, s), 0.25)
    close(student.discrimination(y, s.astype(float)), 0.5)  # the groups may come as floats


def test_groups__error_gaps(student):
    """measures opportunity, odds and accuracy"""
    s = np.array([0, 0, 0, 0, 0, 0, 1, 1, 1, 1])
    t = np.array([1, 1, 1, 1, 0, 0, 1, 1, 0, 0])
    y = np.array([1, 1, 1, 0, 1, 1, 1, 0, 0, 0])
    # True positive rates 3/4 and 1/2, false positive rates 1 and 0, accuracies 1/2 and 3/4.
    close(student.error_gaps(y, t, s), (0.25, 1.0, 0.25))


@weight(0)
def test_groups__never_accepted(student):
    """counts a group of which nobody is accepted"""
    y, t, s = np.array([0, 0, 1, 0]), np.array([0, 1, 1, 0]), np.array([0, 0, 1, 1])
    close(student.error_gaps(y, t, s), (1.0, 1.0, 0.5))


def test_calibration__two_bins(student):
    """takes the worst bin and the worst cell"""
    s = np.array([0, 0, 1, 1, 1, 1, 0, 0, 1])
    t = np.array([0, 1, 0, 0, 0, 1, 0, 1, 1])
    y = np.array([0.1, 0.1, 0.2, 0.2, 0.4, 0.4, 0.8, 0.8, 0.9])
    # Means of t: 1/2 and 1/4 in the low bin, 1/2 and 1 in the high. Means of y: 0.1, 0.3, 0.8 and 0.9.
    close(student.calibration_gaps(y, t, s, 2), (0.5, 0.4))


def test_calibration__edges(student):
    """puts 1/2 and 1 in the upper of two bins, and skips an empty cell"""
    y, t, s = np.array([0.25, 0.5, 1.0, 1.0]), np.array([0, 1, 0, 1]), np.array([0, 0, 1, 0])
    close(student.calibration_gaps(y, t, s, 2), (1.0, 1.0))
    close(student.calibration_gaps(y[:2], t[:2], np.array([0, 1]), 2), (0.0, 0.5))


def test_calibration__four_bins(student):
    """keeps four bins apart"""
    y, t, s = np.array([0.1, 0.1, 0.3, 0.6, 0.9]), np.array([0, 0, 1, 1, 1]), np.array([0, 1, 0, 1, 0])
    close(student.calibration_gaps(y, t, s, 4), (0.0, 0.7))  # only the first bin holds both groups


def test_consistency__twins_on_a_line(student):
    """counts someone with the same features as a neighbour"""
    # The nearest others predict 0, 1, 1/2, 1/4 and 1/2, so the differences are 1, 1, 1/4, 1/4 and 1/2.
    close(student.consistency(column(0, 0, 5, 6, 8), np.array([1.0, 0.0, 0.25, 0.5, 1.0]), 1), 0.4)


def test_consistency__on_a_line(student):
    """compares each person with the mean of two others"""
    # The neighbours' means are 1/2, 1, 1/2 and 1/2, so the differences are 1/2, 1, 1/2 and 1/4.
    close(student.consistency(column(0, 1, 3, 7), np.array([1.0, 0.0, 1.0, 0.25]), 2), 0.4375)


@weight(0)
def test_consistency__far_apart(student):
    """takes the other person for the neighbour, even 5000 away"""
    close(student.consistency(column(0, 5000), np.array([0.75, 0.5]), 1), 0.75)


@weight(0)
def test_consistency__tied_neighbours(student):
    """takes just one of two neighbours who are equally near"""
    close(student.consistency(column(-1, 0, 1), np.array([0.0, 0.5, 1.0]), 1), 0.5)


def test_logistic__loss(student):
    """gives the loss and gradient for two people"""
    X, t, w = np.array([[1.0, 0.0], [1.0, 2.0]]), np.array([1, 0]), np.array([LOG3, 0.0])
    # Both predictions are 3/4, so y - t is -1/4 and 3/4.
    loss = (np.log(4 / 3) + np.log(4)) / 2 + LOG3**2
    close(student.logistic_loss(X, t, w, 2.0), (loss, np.array([0.25 + 2 * LOG3, 0.75])))


def test_logistic__confident(student):
    """charges 1000 for a wrong score of 1000, and nothing for a right one"""
    X, t = column(1, 1, -1, -1), np.array([0, 1, 0, 0])
    close(student.logistic_loss(X, t, np.array([1000.0]), 0.0), (250.0, np.array([0.25])))


def test_logistic__fit(student):
    """finds the weight at which the gradient vanishes"""
    # At w = log 3 the prediction is 3/4, and the gradient is (3/4 - 1) + lam * log 3 = 0.
    w = student.fit_logistic(column(1, 1), np.array([1, 1]), 0.25 / LOG3)
    close(w, np.array([LOG3]), "w", atol=0.03)


@weight(0)
def test_logistic__small_feature(student):
    """reaches a weight of 10 log 9 for a small feature under a weak penalty"""
    # A loss within 1e-4 of the least has each weight within 0.6 of its best.
    X, best = np.array([[2.0, 0.0], [2.0, 0.0], [0.0, 0.1], [0.0, -0.1]]), 20 * LOG3
    close(student.fit_logistic(X, np.array([1, 0, 1, 0]), 0.005 / best), [0.0, best], atol=0.6)


def test_representation__memberships(student):
    """weighs prototypes by their squared distances"""
    # With beta = log 2, the weights are 1, 1/2, 1/16 for the first person and 1/2, 1, 1/2 for the second.
    R = student.memberships(column(0, 1), column(0, 1, 2), np.log(2))
    close(R, np.array([[0.64, 0.32, 0.04], [0.25, 0.5, 0.25]]))


def test_representation__far_away(student):
    """copes with a person far from every prototype"""
    R = student.memberships(np.array([[0.0, 0.0], [0.0, 100.0]]), np.array([[0.0, 0.0], [1.0, 0.0]]), LOG3)
    close(R, np.array([[0.75, 0.25], [0.75, 0.25]]))


def test_representation__heads(student):
    """reproduces the handout's counterexample with both heads"""
    R, w = np.array([[1.0, 0.0], [0.0, 1.0], [0.5, 0.5]]), np.array([5.0, -2.0])
    close(student.predict(R, w), np.array([0.993307, 0.119203, 0.817574]), "the sigmoid head", atol=1e-5)
    close(
        student.predict_linear(R, w), np.array([0.993307, 0.119203, 0.556255]), "the linear head", atol=1e-5
    )


@weight(0)
def test_representation__large_weights(student):
    """gives a probability within 0.0001 of 1 for a weight of 10, with either head"""
    for head in (student.predict, student.predict_linear):
        close(head(np.array([[1.0, 0.0]]), np.array([10.0, 0.0])), [1 / (1 + np.exp(-10))])


def test_losses__three_people(student):
    """gives the three losses for three people and two prototypes"""
    X, mu = np.array([[0.0, 1.0], [0.0, 0.0], [1.0, 0.0]]), np.array([[0.0, 0.0], [1.0, 0.0]])
    t, s, w = np.array([1, 1, 0]), np.array([0, 0, 1]), np.array([1.5 * LOG3, -0.5 * LOG3])
    # Memberships (3/4, 1/4), (3/4, 1/4) and (1/4, 3/4). Predictions 3/4, 3/4 and 1/2.
    expected = (1 + 3 / 16) / 3, (2 * np.log(4 / 3) + np.log(2)) / 3, 0.5
    close(student.lfr_losses(X, t, s, mu, w, LOG3), expected)


def test_losses__halfway(student):
    """gives the three losses when one person is halfway between the prototypes"""
    X, t, s = column(0, 1, 0.5), np.array([0, 1, 1]), np.array([0, 1, 1])
    # The groups' mean memberships are (3/4, 1/4) and (3/8, 5/8). The third person is reconstructed exactly.
    close(student.lfr_losses(X, t, s, column(0, 1), np.zeros(2), LOG3), (1 / 24, np.log(2), 3 / 8))


@weight(0)
def test_losses__confident_error(student):
    """charges about 10 for a score of 10 on the wrong side"""
    X = column(0, 1)
    answer = student.lfr_losses(X, np.array([0, 0]), np.array([0, 1]), X, np.full(2, 10.0), LOG3)
    close(parts(answer, "reconstruction", "prediction", "parity")[1], 10.0, "the prediction loss", atol=1e-3)


def two_people(student, w, lambdas):
    """People and prototypes at 0 and 1, so R = [[3/4, 1/4], [1/4, 3/4]] and each r(1 - r) is 3/16."""
    return student.lfr_gradients(
        column(0, 1), np.array([0, 1]), np.array([0, 1]), column(0, 1), w, LOG3, lambdas
    )


def test_gradients__reconstruction(student):
    """differentiates the reconstruction loss along both paths"""
    slope = 1 / 8 + 3 * LOG3 / 32  # directly, and through the memberships
    close(two_people(student, np.zeros(2), (1.0, 0.0, 0.0)), (column(slope, -slope), np.zeros(2)))


def test_gradients__prediction(student):
    """differentiates the prediction loss"""
    w = np.array([-2 * LOG3, 2 * LOG3])  # the predictions are 1/4 and 3/4
    slope = 3 * LOG3**2 / 8
    close(two_people(student, w, (0.0, 2.0, 0.0)), (column(slope, -slope), np.array([1 / 8, -1 / 8])))


def test_gradients__parity(student):
    """differentiates the parity loss"""
    slope = 3 * LOG3 / 8
    close(two_people(student, np.zeros(2), (0.0, 0.0, 1.0)), (column(-slope, slope), np.zeros(2)))
    # Two copies of each person leave the groups' means as they were, and so the gradient too.
    X, s = column(0, 0, 1, 1), np.array([0, 0, 1, 1])
    gradients = student.lfr_gradients(X, s, s, column(0, 1), np.zeros(2), LOG3, (0.0, 0.0, 1.0))
    close(gradients, (column(-slope, slope), np.zeros(2)))


def fit_two_clusters(student, t):
    """Half of the people are at 0 and half at 4. The prototypes start at 1 and 3."""
    X, s = np.repeat(column(0, 4), len(t) // 2, axis=0), np.arange(len(t)) % 2
    answer = keeps_arguments(student.fit_lfr, X, t, s, column(1, 3), np.zeros(2), 1.0, (1.0, 1.0, 0.0))
    mu, w = parts(answer, "mu", "w")
    mu, w = array(mu, (2, 1), "mu")[:, 0], array(w, (2,), "w")
    require(w.any(), "The weights have not moved from their start.", got="w unchanged")
    order = np.argsort(mu)
    near = np.mean((mu[order] - [0, 4]) ** 2) <= 0.4
    require(near, "The prototypes should end near 0 and 4.", got=mu[order])
    return w[order]


def test_fit__two_clusters(student):
    """moves a prototype to each cluster, and its weight to the cluster's log odds"""
    w = fit_two_clusters(student, np.array([1, 0, 0, 0, 1, 1, 1, 0]))
    close(w, np.array([-LOG3, LOG3]), "w", atol=0.75)


def test_fit__bounded(student):
    """stops the weights at W_MAX when the targets are separable"""
    w = fit_two_clusters(student, np.array([0, 0, 1, 1]))
    require(np.abs(w).max() <= 5 + 1e-9, "Every weight must lie in [-5, 5].", got="out of bounds")
    require(w[0] <= -3 and w[1] >= 3, "The weights should end near -5 and 5.", got=w)


def fitted_prototypes(student, X, t, s, mu, w, lambdas):
    answer = student.fit_lfr(X, np.array(t), np.array(s), mu, np.array(w), 1.0, lambdas)
    return array(parts(answer, "mu", "w")[0], mu.shape, "mu")


@weight(0)
def test_fit__no_reconstruction(student):
    """ignores a wide feature that says nothing of the target, when reconstruction has no weight"""
    X, start = np.array([[-0.8, -2], [-0.8, 2], [0.8, -2], [0.8, 2]]), np.array([[-0.4, -0.5], [0.4, 0.5]])
    mu = fitted_prototypes(student, X, [0, 0, 1, 1], [0, 1, 0, 1], start, [-0.5, 0.5], (0.0, 1.0, 0.0))
    across, up = np.abs(mu[1] - mu[0])
    require(across > up, "The prototypes should differ most in the first feature.", got="the wide feature")


@weight(0)
def test_fit__heavy_parity(student):
    """keeps the prototypes together, when parting them would only part the groups"""
    mu = fitted_prototypes(
        student, column(0, 1), [0, 1], [0, 1], column(0.49, 0.51), [0.0, 0.0], (0.1, 0.1, 3.0)
    )
    require(np.ptp(mu) < 0.5, "The total loss rises as the prototypes part, and yours have.", got="parted")


@weight(0)
def test_fit__groups_are_copies(student):
    """moves the prototypes under a heavy parity weight, when the groups are copies of each other"""
    X = column(0, 0, 4, 4)
    mu = fitted_prototypes(student, X, [0, 0, 1, 1], [0, 1, 0, 1], column(1, 3), [0.0, 0.0], (1.0, 1.0, 3.0))
    near = np.mean((np.sort(mu[:, 0]) - [0, 4]) ** 2) <= 0.4
    require(near, "The prototypes should end near 0 and 4.", got=np.sort(mu[:, 0]))


def test_tradeoff__figures(student):
    """scores the decisions on the validation set"""
    train = column(0, 0, 4, 4), np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
    validation = column(0, 4, 4, 0, 0), np.array([0, 1, 0, 0, 1]), np.array([0, 0, 0, 1, 1])
    results = student.trade_off(train, validation, column(1, 3), np.zeros(2), 1.0, [(1.0, 1.0, 0.0)])
    (result,) = parts(results, "the result for the one setting")
    _, _, accuracy, gap = parts(result, "mu", "w", "accuracy", "discrimination")
    close((accuracy, gap), (3 / 5, 2 / 3), "(accuracy, discrimination)")  # the decisions are 0, 1, 1, 0, 0


def test_tradeoff__choose(student):
    """chooses the most accurate model within the limit, or else the fairest"""
    accuracies, gaps = np.array([0.85, 0.75, 0.81, 0.79]), np.array([0.2, 0.01, 0.05, 0.03])
    chosen = [number(student.choose(accuracies, gaps, limit), "the index") for limit in (0.5, 0.05, 0.04, 0)]
    equal(chosen, [0, 2, 3, 1], "the choices for limits of 0.5, 0.05, 0.04 and 0")


@weight(0)
def test_tradeoff__same_start(student):
    """starts the second fit from the given prototypes, where a loss of 0 leaves them"""
    data = column(0, 0, 4, 4), np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
    results = student.trade_off(
        data, data, column(1, 3), np.zeros(2), 1.0, [(1.0, 1.0, 0.0), (0.0, 0.0, 0.0)]
    )
    _, second = parts(results, "the first result", "the second")
    mu = array(parts(second, "mu", "w", "accuracy", "discrimination")[0], (2, 1), "mu")
    close(np.sort(mu.round(), axis=0), column(1, 3), "the second mu, rounded and in order")


@weight(0)
def test_tradeoff__choose_among_equals(student):
    """leaves out a model over the limit, even if it ties with the best or the best scores 0"""
    for accuracies in ([0.8, 0.8], [0.9, 0.0]):
        equal(number(student.choose(np.array(accuracies), np.array([0.5, 0.0]), 0.1), "the index"), 1)


def test_twins__form(student):
    """returns memberships and groups for at most 64 people"""
    members(student.moment_twins(2))


def test_unequal__form(student):
    """returns scores, targets and groups for at most 200 people"""
    applicants(student.calibrated_yet_unequal())


def test_price__form(student):
    """returns a number"""
    number(student.price_of_parity(np.array([1, 1, 0, 0, 1]), np.array([0, 0, 0, 1, 1]), 0.1))


def test_challenge__form(student, rng):
    """returns at most 10 prototypes, their weights and beta"""
    X, t, s = draw_problem(rng)[0]
    allowed_model(student.best_representation(X, t, s, rng), X.shape[1])
