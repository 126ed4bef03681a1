"""Checks that you can work by hand. Those of the reasoning questions and the challenge test only the form.

A check of weight 0 carries no points itself: it warns of a mistake that hidden checks charge for.
"""

import math

import numpy as np
from linear_tools import challenge_error, read_changes, read_flip, read_fooled, read_leak

from autograder.checkkit import array, close, equal, keeps_arguments, parts, same_steps, weight


def three_points():
    """The points (0, 1), (1, 2) and (2, 9), whose best line is 4 x, with the residuals 1, -2 and 1."""
    return np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]), np.array([1.0, 2.0, 9.0])


def test_least_squares__powers(student):
    """lists the powers from 0 to 3"""
    expected = np.array([[1.0, 2.0, 4.0, 8.0], [1.0, -3.0, 9.0, -27.0]])
    close(student.polynomial_features(np.array([2.0, -3.0]), 3), expected)


def test_least_squares__line(student):
    """fits a line to three points"""
    close(student.least_squares(*three_points()), np.array([0.0, 4.0]), atol=1e-6)


def test_least_squares__copied_column(student):
    """still fits when a column is there twice"""
    Phi, y = three_points()
    Phi = Phi[:, [0, 1, 1]]
    w = array(student.least_squares(Phi, y), (3,), "w")
    close(Phi @ w, np.array([0.0, 4.0, 8.0]), "the predictions", atol=1e-6)


def test_ridge__objective(student):
    """adds half the mean of 1, 9 and 1 to the penalty on a slope of 3"""
    close(student.ridge_objective(*three_points(), np.array([2.0, 3.0]), 4.0), 11 / 6 + 18)


def test_ridge__shrinks_the_slope(student):
    """shrinks the slope from 4 to 1, and keeps the line through the mean point"""
    close(keeps_arguments(student.ridge, *three_points(), 2.0), np.array([3.0, 1.0]))


def test_likelihood__log_likelihood(student):
    """scores the residuals 1, -2 and 1 under a variance of 4"""
    expected = -1.5 * math.log(8 * math.pi) - 6 / 8
    close(student.log_likelihood(*three_points(), np.array([0.0, 4.0]), 4.0), expected)


def test_likelihood__maximum(student):
    """finds the best constant and the best line, each with its mean squared residual"""
    Phi, y = three_points()
    close(student.maximum_likelihood(Phi[:, :1], y), (np.array([4.0]), 38 / 3))
    close(student.maximum_likelihood(Phi, y), (np.array([0.0, 4.0]), 2.0), atol=1e-6)


def test_likelihood__map(student):
    """with the variances 3 and 0.5, agrees with ridge at lambda = 2"""
    close(student.map_weights(*three_points(), 3.0, 0.5), np.array([3.0, 1.0]))


@weight(0)
def test_likelihood__many_points(student):
    """scores four residuals of 20, whose densities multiply to less than any float"""
    found = student.log_likelihood(np.ones((4, 1)), np.full(4, 21.0), np.array([1.0]), 1.0)
    close(found, -2 * math.log(2 * math.pi) - 800)


def test_descent__gradient(student):
    """finds the gradient from the errors 1, 3 and -1"""
    gradient = keeps_arguments(student.ridge_gradient, *three_points(), np.array([2.0, 3.0]), 4.0)
    close(gradient, np.array([1.0, 1 / 3 + 12]))


def test_descent__two_steps(student):
    """records the start and two steps"""
    Phi, y = np.array([[1.0, -2.0], [1.0, 2.0]]), np.array([2.0, 10.0])
    path = keeps_arguments(student.descend, Phi, y, np.array([2.0, 0.0]), 1.0, 0.25, 2)
    same_steps(path, np.array([[2.0, 0.0], [3.0, 2.0], [3.75, 1.5]]), "the path")


def test_logistic__loss(student):
    """scores two points that have the probabilities 3/4 and 9/10"""
    Phi, w = np.array([[1.0, 0.0], [1.0, 1.0]]), np.full(2, math.log(3))
    loss, gradient = parts(student.logistic_loss(Phi, np.array([1, 0]), w, 2.0), "loss", "gradient")
    close(loss, -(math.log(0.75) + math.log(0.1)) / 2 + math.log(3) ** 2, "the loss")
    close(gradient, np.array([0.325, 0.45 + 2 * math.log(3)]), "the gradient")


def test_logistic__large_scores(student):
    """charges 900 for a score of 900 on the wrong side"""
    answer = student.logistic_loss(np.array([[1.0, 3.0]]), np.array([0]), np.array([0.0, 300.0]), 0.0)
    close(answer, (900.0, np.array([1.0, 3.0])))


def test_logistic__fit(student):
    """fits the log odds of 3 to 1, when the feature tells nothing"""
    Phi = np.column_stack([np.ones(8), np.repeat([-1.0, 1.0], 4)])
    w = student.fit_logistic(Phi, np.array([1, 1, 1, 0, 1, 1, 1, 0]), 0.5)
    close(w, np.array([math.log(3), 0.0]), atol=2e-3)


@weight(0)
def test_logistic__fit_with_a_penalty(student):
    """stops the slope at log 3, where the penalty's pull of 1/4 meets the data's"""
    w = student.fit_logistic(np.array([[1.0, -1.0], [1.0, 1.0]]), np.array([0, 1]), 0.25 / math.log(3))
    close(array(w, (2,), "w").round(1), np.array([0.0, 1.1]), "w, to one decimal")


def test_softmax__probabilities(student):
    """turns each row of scores into probabilities"""
    scores = np.log([[1.0, 2.0, 5.0], [6.0, 3.0, 1.0]])
    close(keeps_arguments(student.softmax, scores), np.array([[0.125, 0.25, 0.625], [0.6, 0.3, 0.1]]))


def test_softmax__large_scores(student):
    """handles rows of scores near 1,000 and near -1,000"""
    scores = np.log([[1.0, 3.0], [4.0, 1.0]]) + np.array([[1000.0], [-1000.0]])
    close(student.softmax(scores), np.array([[0.25, 0.75], [0.8, 0.2]]))


def test_softmax__loss(student):
    """scores two points whose probabilities are 1/4, 1/4, 1/2 and 1/5, 2/5, 2/5"""
    Phi, W = np.array([[1.0, 0.0], [1.0, 1.0]]), np.log([[1.0, 1.0, 2.0], [1.0, 2.0, 1.0]])
    loss, gradient = parts(student.softmax_loss(Phi, np.array([2, 0]), W, 2.0), "loss", "gradient")
    close(loss, math.log(10) / 2 + math.log(2) ** 2, "the loss")
    expected = np.array([[-0.275, 0.325, -0.05], [-0.4, 0.2 + 2 * math.log(2), 0.2]])
    close(gradient, expected, "the gradient")
    # The same points with no label 2 among them, and no penalty. W still has three classes.
    loss, gradient = parts(student.softmax_loss(Phi, np.array([1, 0]), W, 0.0), "loss", "gradient")
    close(loss, math.log(20) / 2, "the loss")
    close(gradient, np.array([[-0.275, -0.175, 0.45], [-0.4, 0.2, 0.2]]), "the gradient")


def test_softmax__fit(student):
    """fits the shares 1/4, 1/4 and 1/2, when there is no feature"""
    W = array(student.fit_softmax(np.ones((4, 1)), np.array([0, 1, 2, 2]), 3, 0.5), (1, 3), "W")
    close(W[0] - W[0, 0], np.log([1.0, 1.0, 2.0]), "the intercepts, less the first", atol=5e-3)


@weight(0)
def test_softmax__loss_on_large_scores(student):
    """charges 900 for a label whose score trails by 900"""
    W = np.array([[0.0, 0.0], [300.0, 0.0]])
    answer = student.softmax_loss(np.array([[1.0, 3.0]]), np.array([1]), W, 0.0)
    close(answer, (900.0, np.array([[1.0, -1.0], [3.0, -3.0]])))


def test_naive_bayes__fit(student):
    """counts three features in two classes and then in three, with alpha = 2"""
    X = np.array([[1.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 1.0], [1.0, 0.0, 0.0]])
    priors, theta = parts(student.fit_naive_bayes(X, np.array([0, 0, 1, 0]), 2, 2.0), "priors", "theta")
    close(priors, np.array([0.75, 0.25]), "the priors")
    close(theta, np.array([[5 / 7, 2 / 7, 3 / 7], [0.4, 0.6, 0.6]]), "theta")
    # The last point in a class of its own. A feature still has two values, so each size gains 2 alpha.
    priors, theta = parts(student.fit_naive_bayes(X, np.array([0, 0, 1, 2]), 3, 2.0), "priors", "theta")
    close(priors, np.array([0.5, 0.25, 0.25]), "the priors")
    close(theta, np.array([[4 / 6, 2 / 6, 3 / 6], [0.4, 0.6, 0.6], [0.6, 0.4, 0.4]]), "theta")


def test_naive_bayes__posterior(student):
    """weighs the prior, a feature that is present and one that is absent"""
    priors, theta = np.array([0.75, 0.25]), np.array([[0.2, 0.8], [0.9, 0.6]])
    close(student.naive_bayes_posterior(np.array([[1.0, 0.0]]), priors, theta), np.array([[0.25, 0.75]]))


@weight(0)
def test_naive_bayes__many_features(student):
    """keeps the priors after 200 rare features that tell nothing"""
    found = student.naive_bayes_posterior(np.ones((1, 200)), np.array([0.75, 0.25]), np.full((2, 200), 0.01))
    close(found, np.array([[0.75, 0.25]]))


def test_neighbours__votes(student):
    """lets one, three and all five points on a line vote"""
    X_train, y_train = np.array([[0.0], [2.0], [3.0], [7.0], [9.0]]), np.array([1, 8, 8, 1, 1])
    X = np.array([[0.0], [2.2], [8.5]])
    labels = [student.nearest_neighbours(X_train, y_train, X, k) for k in (1, 3, 5)]
    equal(labels, np.array([[1, 8, 1], [8, 8, 1], [1, 1, 1]]), "the labels for k = 1, 3 and 5")


def test_neighbours__euclidean(student):
    """finds (3, 3) nearer to the origin than (5, 0), and (4, 0) nearer still"""
    X_train, y_train = np.array([[5.0, 0.0], [3.0, 3.0], [4.0, 0.0]]), np.array([0, 1, 2])
    labels = [student.nearest_neighbours(X_train[:n], y_train[:n], np.zeros((1, 2)), 1) for n in (2, 3)]
    equal(labels, np.array([[1], [2]]), "the labels without (4, 0) and with it")


def test_validation__design_matrix(student):
    """standardises new points by the training points"""
    X_train, X = np.array([[1.0, 10.0], [5.0, 30.0]]), np.array([[3.0, 50.0], [9.0, 0.0], [1.0, 20.0]])
    expected = np.array([[1.0, 0.0, 3.0], [1.0, 3.0, -2.0], [1.0, -1.0, 0.0]])
    close(keeps_arguments(student.design_matrix, X_train, X), expected)


def test_validation__two_folds(student):
    """cross-validates the line y = x, on folds of two and four points"""
    # Standardised, a slope shrinks by 1 + lambda. So each error is lambda / (1 + lambda) of the distance to
    # the training mean. Those distances are 6 and 2 for fold 0, and 1, 3, 5 and 7 for fold 1.
    x, folds = np.array([0.0, 4.0, 3.0, 5.0, 7.0, 9.0]), np.array([0, 0, 1, 1, 1, 1])
    close(student.cross_validate(x[:, None], x, folds, [3.0, 1.0]), np.array([9 / 16, 1 / 4]) * 124 / 6)


def test_invariance__form(student):
    """lists known changes for each of the four learners"""
    read_changes(student.harmless_changes())


def test_flip__form(student):
    """returns a small data set with independent columns"""
    read_flip(student.sign_flip())


def test_fooled__form(student):
    """returns a small table of zeros and ones whose column 0 is the label"""
    read_fooled(student.fooled_bayes())


def test_leak__form(student):
    """returns a few training points, their labels and a few test points"""
    read_leak(student.expose_leak())


def test_challenge__form(student, rng):
    """returns a prediction for each test point"""
    challenge_error(student.predict_sparse, rng, problems=1)
