"""Checks that you can work by hand. Run them with `python check.py`.

A check of weight 0 carries no points itself: it warns of a mistake that hidden checks charge for.
"""

import numpy as np
from als_challenge import unseen_rmse
from als_forms import ratings_and_start, starts_and_sweeps, two_rivals

from autograder.checkkit import array, close, equal, integers, keeps_arguments, number, parts, weight

# Two users and three items. Nobody has rated item 1, and one rating is 0. The errors are 1, -2 and 2.
U = np.array([[1.0, 0.0], [1.0, 2.0]])
Z = np.array([[2.0, 1.0], [0.0, 1.0], [1.0, -1.0]])
USERS, ITEMS, RATINGS = np.array([1, 0, 1]), np.array([0, 0, 2]), np.array([5.0, 0.0, 1.0])

# User 1's predictions for the three items are 6.5, 5.5 and 7.5.
MODEL = (3.0, np.array([0.5, -0.5]), np.array([0.0, 1.0, 6.0]), U, Z)


def test_predictions__three_pairs(student):
    """predicts three ratings"""
    close(student.predict(U, Z, USERS, ITEMS), [4.0, 2.0, -1.0])


def test_predictions__rmse(student):
    """measures the errors 1, -2 and 5"""
    close(student.rmse(U, Z, USERS, ITEMS, np.array([5.0, 0.0, 4.0])), 10**0.5)


@weight(0)
def test_predictions__one_pair(student):
    """returns an array for a single pair too"""
    close(student.predict(U, Z, np.array([1]), np.array([0])), [4.0])


def test_loss__by_hand(student):
    """adds 4.5 for the errors to 14 for the ridge term"""
    close(student.loss(U, Z, USERS, ITEMS, RATINGS, 2.0), 18.5)


def test_gradient__by_hand(student):
    """differentiates that loss"""
    expected = [[6.0, 2.0], [-2.0, 5.0]], [[5.0, 0.0], [0.0, 2.0], [0.0, -6.0]]
    close(keeps_arguments(student.gradient, U, Z, USERS, ITEMS, RATINGS, 2.0), expected)


def test_half_step__one_factor(student):
    """solves for four users, two of whom have no ratings"""
    # User 0 gets 6 / (4 + 2), and user 2 gets (0 + 14) / (1 + 4 + 2).
    observed = np.array([2, 0, 2]), np.array([0, 1, 1]), np.array([0.0, 3.0, 7.0])
    solved = keeps_arguments(student.half_step, np.array([[1.0], [2.0], [3.0]]), *observed, 4, 2.0)
    close(solved, [[1.0], [0.0], [2.0], [0.0]])


def test_half_step__two_factors(student):
    """solves a 2 by 2 system"""
    # The matrix is [[3, 1], [1, 2]] and the right-hand side is (4, 3).
    observed = np.array([0, 0]), np.array([0, 1]), np.array([1.0, 3.0])
    close(student.half_step(np.array([[1.0, 0.0], [1.0, 1.0]]), *observed, 1, 1.0), [[1.0, 1.0]])


@weight(0)
def test_half_step__small_ridge(student):
    """uses a lam of 0.0001 as it is"""
    first = np.array([0])
    close(student.half_step(np.array([[0.01]]), first, first, np.array([1.0]), 1, 1e-4), [[50.0]], rtol=1e-3)


def test_alternating__one_rating(student):
    """makes one sweep on a single rating of 4"""
    # Whichever half goes first becomes 2, and the other then becomes 1.6.
    observed = np.array([0]), np.array([0]), np.array([4.0])
    answer = keeps_arguments(student.fit_als, np.ones((1, 1)), np.ones((1, 1)), *observed, 1.0, 1)
    u, z, losses = parts(answer, "U", "Z", "losses")
    close(array(u, (1, 1), "U") * array(z, (1, 1), "Z"), [[3.2]], "the prediction")
    close(losses, [5.5, 3.6], "the losses")
    # A second user and a second item, with no ratings, add 1 to the first loss. Then their factors become 0.
    answer = student.fit_als(np.ones((2, 1)), np.ones((2, 1)), *observed, 1.0, 1)
    u, z, losses = parts(answer, "U", "Z", "losses")
    close(array(u, (2, 1), "U") @ array(z, (2, 1), "Z").T, [[3.2, 0.0], [0.0, 0.0]], "the predictions")
    close(losses, [6.5, 3.6], "the losses")


@weight(0)
def test_alternating__already_at_rest(student):
    """makes all five sweeps, though none lowers the loss"""
    one, first = np.ones((1, 1)), np.array([0])
    answer = student.fit_als(one, one, first, first, np.array([2.0]), 1.0, 5)
    close(parts(answer, "U", "Z", "losses")[2], [1.5] * 6, "the losses")


def test_sgd__two_steps(student):
    """takes two steps for one user"""
    # Both errors are 2. The user's factor goes from 1 to 1.75 to 1.8125.
    start = np.array([[1.0]]), np.array([[2.0], [1.0]])
    observed = np.array([0, 0]), np.array([0, 1]), np.array([4.0, 3.75])
    close(keeps_arguments(student.sgd_epoch, *start, *observed, 2.0, 0.25), ([[1.8125]], [[1.5], [1.375]]))


def test_biases__one_sweep(student):
    """shrinks the biases of a full 2 by 2 table, and gives a third user none"""
    observed = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), np.array([5.0, 3.0, 4.0, 0.0])
    close(
        keeps_arguments(student.fit_biases, *observed, 3, 2, 2.0, 1), (3.0, [0.5, -0.5, 0.0], [0.75, -0.75])
    )


def test_biases__many_sweeps(student):
    """settles where neither half-step changes anything"""
    observed = np.array([0, 0, 1]), np.array([0, 1, 0]), np.array([5.1, 3.0, 0.9])
    close(student.fit_biases(*observed, 2, 2, 1.0, 40), (3.0, [0.8, -1.1], [0.1, -0.4]))


def test_recommending__predictions(student):
    """adds the mean, both biases and the factors"""
    close(student.predict_ratings(MODEL, USERS, ITEMS), [6.5, 5.5, 7.5])


def test_recommending__top_two(student):
    """ranks the items, and skips one that is rated"""
    for rated, expected in [([], [2, 0]), ([2], [0, 1])]:
        best = keeps_arguments(student.top_n, MODEL, 1, np.array(rated, dtype=int), 2)
        equal(integers(best, (2,), "the items"), expected)


@weight(0)
def test_recommending__only_item_zero_rated(student):
    """leaves out item 0 when that alone is rated, and ranks predictions that differ by 0.001"""
    model = (3.0, np.zeros(1), np.array([0.9, 0.101, 0.102, 0.103]), np.zeros((1, 1)), np.zeros((4, 1)))
    equal(student.top_n(model, 0, np.array([0]), 3), [3, 2, 1])


def test_movielens__opposite_tastes(student, rng):
    """learns that two users have opposite tastes, and predicts the mean for a third"""
    # The mean is 3 and the biases are 0, which leaves residuals of 2 and -2. With u = (x, -x) and
    # z = (x, -x), the loss is 2 (2 - x²)² + 2 x², which is least at x² = 1.5.
    observed = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), np.array([5.0, 1.0, 1.0, 5.0])
    model = keeps_arguments(student.fit_recommender, *observed, 3, 2, 1, 1.0, 2.0, 60, rng)
    mu, b, c, u, z = parts(model, "mu", "b", "c", "U", "Z")
    close((mu, b, c), (3.0, [0.0, 0.0, 0.0], [0.0, 0.0]), "(mu, b, c)")
    product = array(u, (3, 1), "U") @ array(z, (2, 1), "Z").T
    close(product, [[1.5, -1.5], [-1.5, 1.5], [0.0, 0.0]], "the factors' share of each prediction", atol=1e-4)


def test_movielens__biases_first(student, rng):
    """fits the biases with their own ridge weight"""
    observed = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), np.array([5.0, 3.0, 4.0, 0.0])
    model = student.fit_recommender(*observed, 2, 2, 2, 6.0, 2.0, 3, rng)
    close(parts(model, "mu", "b", "c", "U", "Z")[:3], (3.0, [0.5, -0.5], [0.75, -0.75]), "(mu, b, c)")


@weight(0)
def test_movielens__start_and_sweeps(student):
    """starts from normal draws of the given generator, scaled by INITIAL_SCALE, and makes n_sweeps sweeps"""
    starts_and_sweeps(student, 1)


def test_stuck__form(student):
    """returns ratings from 1 to 5, and a start for the items"""
    ratings_and_start(student.bad_start())


def test_vanishing__form(student):
    """returns a number"""
    number(student.vanishing_ridge(np.array([0, 1]), np.array([1, 1]), np.array([3.0, -4.0]), 2, 3))


def test_means__form(student):
    """returns ratings from 1 to 5, with as many of item 0 as of item 1"""
    two_rivals(student.misleading_means())


def test_challenge__form(student, rng):
    """returns a finite prediction for every user and item"""
    unseen_rmse(student.best_table, rng)
