"""Checks that you can work by hand.

A check of weight 0 carries no points itself: it warns of a mistake that hidden checks charge for.
"""

import numpy as np
from em_challenge import allowed_model, draw_problem
from em_forms import different_points, model_and_line
from em_odds import count_sets, expect_odds
from scipy.stats import norm

from autograder.checkkit import (
    array,
    at_least,
    close,
    equal,
    integers,
    keeps_arguments,
    parts,
    require,
    weight,
)

LOG_2PI = np.log(2 * np.pi)


def column(*values):
    """Points, or centres, on a line."""
    return np.array(values, dtype=float)[:, None]


def mixture(weights, means, variances):
    """A model on a line."""
    return np.array(weights), column(*means), column(*variances)[:, None]


def expect_model(model, expected):
    names = "weights", "means", "covariances"
    for got, right, name in zip(parts(model, *names), expected, names):
        close(got, np.array(right), f"the {name}")


def test_steps__distances(student):
    """squares the distances from three points to two centres"""
    X, centres = np.array([[0.0, 0.0], [3.0, 4.0], [6.0, 1.0]]), np.array([[0.0, 4.0], [6.0, 0.0]])
    close(student.squared_distances(X, centres), np.array([[16.0, 36.0], [9.0, 25.0], [45.0, 1.0]]))


def test_steps__assign(student):
    """sends each point to its nearest centre"""
    X = np.array([[0.0, 0.0], [9.0, 1.0], [4.0, 5.0], [-1.0, 8.0]])
    centres = np.array([[0.0, 5.0], [7.0, 0.0], [3.0, 3.0]])
    equal(student.assign(X, centres), np.array([2, 1, 2, 0]))


def test_steps__refit(student):
    """moves each centre to the mean of its points, and leaves the old centres as they were"""
    X, centres = np.array([[0.0, 2.0], [9.0, 7.0], [1.0, 2.0], [5.0, 8.0]]), np.ones((2, 2))
    moved = keeps_arguments(student.refit, X, np.array([1, 0, 1, 1]), centres)
    close(moved, np.array([[9.0, 7.0], [2.0, 4.0]]))


def test_steps__empty_cluster(student):
    """leaves the centre of an empty cluster where it was"""
    close(student.refit(column(1, 3, 10), np.array([0, 0, 2]), column(0, 5, 9)), column(2, 5, 10))


def test_steps__integers(student):
    """gives fractional centres for integer data"""
    moved = student.refit(np.array([[1], [2], [6], [9]]), np.array([0, 0, 1, 1]), np.array([[1], [9]]))
    close(moved, column(1.5, 7.5))


@weight(0)
def test_steps__whole_points(student):
    """measures from integer points to a centre that is a fraction"""
    close(student.squared_distances(np.array([[1], [4]]), column(1.5)), column(0.25, 6.25))


@weight(0)
def test_steps__cluster_of_zeros(student):
    """moves a centre to 0 when that is its only point"""
    close(student.refit(column(0, 4), np.array([0, 1]), column(1, 3)), column(0, 4))


def test_kmeans__cost(student):
    """sums the squared distances to the centres that the labels name"""
    X, centres = np.array([[3.0, 4.0], [10.0, 2.0], [9.0, 0.0]]), np.array([[0.0, 0.0], [10.0, 0.0]])
    close(student.cost(X, np.array([0, 1, 0]), centres), 25.0 + 4.0 + 81.0)


def expect_run(answer, centres, labels):
    got_centres, got_labels = parts(answer, "centres", "labels")
    close(got_centres, centres, "the centres")
    equal(got_labels, np.array(labels), "the labels")


def test_kmeans__one_step(student):
    """stops at max_steps, with labels that belong to the new centres"""
    answer = student.kmeans(column(0, 2, 5, 9, 20), column(0, 2), 1)
    expect_run(answer, column(0, 9), [0, 0, 1, 1, 1])


def test_kmeans__to_the_end(student):
    """goes on until no label changes, while a far centre stays still"""
    answer = keeps_arguments(student.kmeans, column(0, 2, 5, 9, 24, 100), column(0, 2, 100), 100)
    expect_run(answer, column(4, 24, 100), [0, 0, 0, 0, 1, 2])
    expect_run(student.kmeans(column(0, 2, 7), column(1, 100), 100), column(3, 100), [0, 0, 0])
    in_millionths = student.kmeans(column(0, 2, 5, 9, 24) / 1e6, column(0, 2) / 1e6, 100)
    equal(parts(in_millionths, "centres", "labels")[1], np.array([0, 0, 0, 0, 1]), "the labels")


def test_restarts__pairs(student, rng):
    """draws two of the points 0, 1 and 5 with the right odds"""
    X = column(0, 1, 5)
    counts = count_sets(student.kmeans_plus_plus.repeat(800, X, 2, rng), X, [(0, 1), (0, 2), (1, 2)])
    # Each pair can be drawn in two orders, and the squared distances are 1, 25 and 16.
    odds = np.array([1 / 26 + 1 / 17, 25 / 26 + 25 / 41, 16 / 17 + 16 / 41]) / 3
    wrong_odds = {
        "uniform": np.ones(3) / 3,
        "unsquared": np.array([1 / 6 + 1 / 5, 5 / 6 + 5 / 9, 4 / 5 + 4 / 9]) / 3,
        "farthest": np.array([0, 2, 1]) / 3,
        "first row": np.array([1, 25, 0]) / 26,
    }
    expect_odds(counts, odds, wrong_odds, "the pairs {0, 1}, {0, 5} and {1, 5}")


def test_restarts__no_repeats(student, rng):
    """never draws a point that lies on a centre already drawn"""
    X = column(0, 1, 5)
    count_sets(student.kmeans_plus_plus.repeat(50, X, 3, rng), X, [(0, 1, 2)])


def test_restarts__best_run(student):
    """keeps the run that ends lowest, though another starts lower"""
    X = column(0, 2, 10, 12, 30, 34)
    # The runs end at costs of 104, 1013.3, 12 and 112. A centre at 90 or 99 never gets a point.
    starts = np.array([column(6, 30, 34), column(15, 90, 99), column(-4, 16, 40), column(6, 32, 99)])
    centres, labels = parts(student.best_kmeans(X, starts, 100), "centres", "labels")
    own = array(centres, (3, 1), "the centres")[integers(labels, (6,), "the labels", below=3)]
    close(own, column(1, 1, 11, 11, 32, 32), "the centre of each point")


@weight(0)
def test_restarts__repeated_rows(student, rng):
    """gives each copy of a repeated row its own chance"""
    counts = count_sets(
        student.kmeans_plus_plus.repeat(400, column(0, 0, 0, 1), 1, rng), column(0, 1), [(0,), (1,)]
    )
    expect_odds(counts, np.array([0.75, 0.25]), {"once each": np.array([0.5, 0.5])}, "the points 0 and 1")


@weight(0)
def test_restarts__four_far_pairs(student, rng):
    """draws one point from each of four pairs that are far apart"""
    X = column(0, 0.001, 1000, 1000.001, 2000, 2000.001, 3000, 3000.001)
    starts = [array(start, (4, 1), "the centres") for start in student.kmeans_plus_plus.repeat(30, X, 4, rng)]
    spread = all(len(np.unique(start.round())) == 4 for start in starts)
    require(spread, "Some of 30 starts hold both points of a pair.", got="both of a pair")


@weight(0)
def test_restarts__whole_starts(student):
    """returns fractions from integer points and starts"""
    answer = student.best_kmeans(np.array([[0], [1], [10]]), np.array([[[0], [10]]]), 10)
    close(np.sort(array(parts(answer, "centres", "labels")[0], (2, 1), "the centres"), 0), column(0.5, 10))


@weight(0)
def test_restarts__compares_squares(student):
    """prefers a cost of 24 to one of 27, though its plain distances add up to more"""
    answer = student.best_kmeans(column(0, 0, 0, 4, 4, 4, 10), np.array([column(0, 5), column(2, 10)]), 10)
    close(np.sort(array(parts(answer, "centres", "labels")[0], (2, 1), "the centres"), 0), column(2, 10))


def test_density__on_a_line(student):
    """evaluates a Gaussian of mean 1 and variance 4"""
    got = student.log_gaussian(column(1, 3, -5), np.array([1.0]), np.array([[4.0]]))
    close(got, -(LOG_2PI + np.log(4) + np.array([0, 1, 9])) / 2)


def test_density__correlated(student):
    """uses the whole covariance, whose determinant is 3"""
    X, covariance = np.array([[1.0, 2.0], [4.0, 5.0], [4.0, -1.0]]), np.array([[2.0, 1.0], [1.0, 2.0]])
    got = keeps_arguments(student.log_gaussian, X, np.array([1.0, 2.0]), covariance)
    close(got, -(2 * LOG_2PI + np.log(3) + np.array([0, 6, 18])) / 2)


def test_density__far_away(student):
    """stays finite 100 standard deviations from the mean"""
    got = student.log_gaussian(column(0, 100), np.zeros(1), np.eye(1))
    close(got, -(LOG_2PI + np.array([0, 10_000])) / 2)


def test_density__tiny_determinant(student):
    """stays finite when the determinant is 10 to the power -360"""
    got = student.log_gaussian(np.zeros((1, 60)), np.zeros(60), 1e-6 * np.eye(60))
    close(got, np.array([-60 * (LOG_2PI + np.log(1e-6)) / 2]))


@weight(0)
def test_density__tiny_variance(student):
    """counts a direction whose variance is 1e-16"""
    found = student.log_gaussian(np.array([[0.0, 1e-8]]), np.zeros(2), np.diag([1.0, 1e-16]))
    close(found, [-LOG_2PI + 8 * np.log(10) - 0.5])


def narrow_and_wide():
    """Two components centred on 0. At 0, the first has twice the density of the second."""
    return mixture([0.2, 0.8], [0, 0], [1, 4])


def far_case():
    """Two unit Gaussians, a point halfway between them, and one as far from each but 100 to the side."""
    model = np.array([0.25, 0.75]), np.array([[-1.0, 0.0], [1.0, 0.0]]), np.array([np.eye(2), np.eye(2)])
    return np.array([[0.0, 0.0], [0.0, 100.0]]), model


def test_e_step__log_joint(student):
    """adds each log weight to its log density"""
    expected = np.log([0.2, 0.4]) - LOG_2PI / 2 - np.array([[0, 0], [2, 0.5], [8, 2]])
    close(student.log_joint(column(0, 2, -4), narrow_and_wide()), expected)


def test_e_step__responsibilities(student):
    """shares each point between two components"""
    odds = 2 * np.exp([0, 1.5, 6])  # of the wide component against the narrow one
    got = student.responsibilities(column(0, 2, -4), narrow_and_wide())
    close(got, np.column_stack([1 / (1 + odds), odds / (1 + odds)]))


def test_e_step__far_responsibilities(student):
    """shares a point whose densities are too small for a float"""
    close(student.responsibilities(*far_case()), np.array([[0.25, 0.75], [0.25, 0.75]]))


def test_e_step__log_likelihood(student):
    """sums the log of the mixture's density over the points"""
    expected = np.log(0.2 + 0.4) + np.log(0.2 * np.exp(-2) + 0.4 * np.exp(-0.5)) - LOG_2PI
    close(student.log_likelihood(column(0, 2), narrow_and_wide()), expected)


def test_e_step__far_log_likelihood(student):
    """counts a point whose densities are too small for a float"""
    close(student.log_likelihood(*far_case()), -2 * LOG_2PI - 1 / 2 - 10_001 / 2)


def test_m_step__shared_points(student):
    """weights each point by its responsibility"""
    R = np.array([[1.0, 0.0], [0.5, 0.5], [0.0, 1.0], [0.0, 1.0]])
    model = keeps_arguments(student.m_step, column(0, 6, 6, 11), R, 0.0)
    expect_model(model, mixture([0.375, 0.625], [2, 8], [8, 6]))


def test_m_step__full_covariance(student):
    """keeps the correlation, and adds the floor to the diagonal"""
    X = np.array([[0.0, 1.0], [2.0, 5.0], [7.0, 7.0]])
    model = student.m_step(X, np.array([[1.0, 0.0], [1.0, 0.0], [0.0, 1.0]]), 0.5)
    covariances = [[[1.5, 2.0], [2.0, 4.5]], [[0.5, 0.0], [0.0, 0.5]]]
    expect_model(model, ([2 / 3, 1 / 3], [[1.0, 3.0], [7.0, 7.0]], covariances))


@weight(0)
def test_m_step__no_floor(student):
    """adds nothing to a variance of one millionth when the floor is 0"""
    model = student.m_step(column(0, 0.002), np.ones((2, 1)), 0.0)
    close(
        parts(model, "weights", "means", "covariances")[2], [[[1e-6]]], "the covariances", rtol=1e-3, atol=0
    )


def test_mixture__one_component(student):
    """reaches one Gaussian's best fit in a step, and records the start and every step"""
    model, history = parts(
        student.fit_mixture(column(1, 5), mixture([1.0], [0], [1]), 3, 0.0), "model", "history"
    )
    close(history, -LOG_2PI - np.array([13, *[np.log(4) + 1] * 3]), "the history")
    expect_model(model, mixture([1.0], [3], [4]))


def test_mixture__two_steps(student):
    """takes a new E-step each time, and passes the floor on"""
    # The components mirror each other. With means -m and m and variance v, the point 1 gives the second
    # a responsibility r with 2r - 1 = tanh(m / v). That is the new m, and the new v is 1 - m^2 + floor.
    m1 = np.tanh(1 / 2)
    m2 = np.tanh(m1 / (1.25 - m1**2))
    answer = keeps_arguments(
        student.fit_mixture, column(-1, 1), mixture([0.5, 0.5], [-1, 1], [2, 2]), 2, 0.25
    )
    model, _ = parts(answer, "model", "history")
    expect_model(model, mixture([0.5, 0.5], [-m2, m2], [1.25 - m2**2] * 2))


@weight(0)
def test_mixture__past_a_dip(student):
    """takes the second step, though the floor made the first lower the log-likelihood"""
    # The first step only widens both variances to 1. Then each point gives 1 / (1 + e²) to the far mean.
    answer = student.fit_mixture(column(0, 2), mixture([0.5, 0.5], [0, 2], [0.01, 0.01]), 2, 1.0)
    means = parts(parts(answer, "model", "history")[0], "weights", "means", "covariances")[1]
    close(means, column(2 / (1 + np.e**2), 2 / (1 + np.e**-2)), "the means")


def test_gda__fit(student):
    """fits a weight, a mean and a covariance to each class"""
    model = student.fit_gda(column(10, 0, 13, 4, 16), np.array([1, 0, 1, 0, 1]), 2, 0.5)
    expect_model(model, mixture([0.4, 0.6], [2, 13], [4.5, 6.5]))


def test_gda__classify(student):
    """weighs the prior and the spread as well as the distance"""
    model = mixture([0.9, 0.1], [0, 3], [1, 4])
    equal(student.classify(column(-9, -1, 2, 3), model), np.array([1, 0, 0, 1]))


def test_gda__far_away(student):
    """classifies points whose densities are too small for a float"""
    equal(student.classify(column(-100, 100), mixture([0.5, 0.5], [0, 3], [1, 1])), np.array([0, 1]))


def expect_clusters(model, expected):
    """Compares two models, with the components in order of their means' first coordinates."""
    names = "weights", "means", "covariances"
    got = [array(a, np.shape(b), f"the {name}") for a, b, name in zip(parts(model, *names), expected, names)]
    order = np.argsort(got[1][:, 0])
    for mine, right, name in zip(got, expected, names):
        close(mine[order], np.array(right), f"the {name}, from left to right", atol=1e-3)


def test_penguins__best_start(student):
    """finds three far pairs, which only the second start separates"""
    starts = np.array([column(50, 300, 304), column(0, 100, 300), column(0, 2, 200)])
    model = student.cluster(column(0, 2, 100, 102, 300, 304), starts, 10, 0.5)
    expect_clusters(model, mixture([1 / 3] * 3, [1, 101, 302], [1.5, 1.5, 4.5]))


def test_penguins__two_rows(student):
    """separates two rows of points that k-means cuts across"""
    X = np.array([[x, 0.0] for x in (0, 2, 4, 6, 8, 10)] + [[x, 3.0] for x in (8, 10, 12, 14)])
    model = student.cluster(X, np.array([[[0.0, 0.0], [14.0, 3.0]]]), 30, 0.01)
    covariances = [np.diag([35 / 3 + 0.01, 0.01]), np.diag([5.01, 0.01])]
    expect_clusters(model, ([0.6, 0.4], [[5.0, 0.0], [11.0, 3.0]], covariances))


def expect_likely(model, X, K, mark):
    """Judges a mixture on a line by its log-likelihood per point."""
    weights, means, covariances = parts(model, "weights", "means", "covariances")
    deviations = np.sqrt(array(covariances, (K, 1, 1), "the covariances").ravel())
    densities = norm.pdf(X, array(means, (K, 1), "the means").ravel(), deviations)
    found = np.log(densities @ array(weights, (K,), "the weights")).mean()
    at_least(found.round(2), mark, "the log-likelihood per point")


@weight(0)
def test_penguins__slow_kmeans(student):
    """runs k-means to its end, which is well past ten steps, even when EM takes none"""
    X = column(*range(24), *[29] * 8)
    expect_likely(student.cluster(X, X[None, :4] + 0.1, 0, 0.01), X, 4, -2.75)


@weight(0)
def test_penguins__slow_em(student):
    """takes all 30 steps of EM, of which it needs over ten to find the points at 0"""
    X = column(-10, -6, -3, 3, 6, 13, *[0] * 6)
    expect_likely(student.cluster(X, np.array([column(-5, 4)]), 30, 0.01), X, 2, -1.75)


def test_trap__form(student):
    """returns 3 to 8 different points in the plane"""
    different_points(student.kmeans_trap(2.0), 3, 8)


def test_emptied__form(student):
    """returns 4 to 12 different points in the plane"""
    different_points(student.emptied_cluster(), 4, 12)


def test_borders__form(student):
    """returns a mixture with equal weights and means, and increasing points"""
    model_and_line(student.many_borders(3), 3)


def test_challenge__form(student, rng):
    """returns a mixture of at most 20 components"""
    allowed_model(student.best_mixture(draw_problem(rng)[0], rng))
