"""Checks on random ratings and on MovieLens.

Only `fit_recommender` draws random numbers. Its marks are set from 400 splits with two starts each, and
the figures stand beside them. Everything else is deterministic, and every linear system has a ridge term.
"""

import numpy as np
from als_challenge import unseen_rmse
from als_forms import fitted, ratings_and_start, starts_and_sweeps, two_rivals
from als_tools import load_core, split

from autograder.checkkit import (
    array,
    at_least,
    at_most,
    close,
    equal,
    integers,
    keeps_arguments,
    number,
    parts,
    require,
    same_steps,
)


def random_ratings(rng, N, M, cold=False):
    """(users, items, ratings), shuffled and uneven, with two zeros.

    If cold, users 1 and N - 1 and items 0 and M - 1 have no ratings. Everyone else has at least one.
    """
    observed = rng.random((N, M)) < rng.uniform(0.25, 0.75, (N, 1))
    observed[0, 1:] = observed[:, 1] = observed[2, 0] = True
    if cold:
        observed[[1, -1]] = observed[:, [0, -1]] = False
    users, items = rng.permutation(np.argwhere(observed)).T
    ratings = rng.normal(1, 2, len(users))
    ratings[rng.choice(len(users), 2, replace=False)] = 0
    return users, items, ratings


def problems(rng, cold=False):
    """(U, Z, (users, items, ratings), lam): one with more users than items, and one with fewer."""
    for N, M, K, lam in [(9, 6, 3, 0.7), (5, 11, 2, 2.5)]:
        yield rng.normal(0.3, 1, (N, K)), rng.normal(-0.2, 1, (M, K)), random_ratings(rng, N, M, cold), lam


def test_predictions__pairs(student, reference, rng):
    """predict matches on shuffled pairs, and on a single pair"""
    for U, Z, (users, items, _), _ in problems(rng):
        for pairs in [(users, items), (users[:1], items[:1])]:
            close(student.predict(U, Z, *pairs), reference.predict(U, Z, *pairs))


def test_predictions__observed_only(student, reference, rng):
    """rmse counts every given rating, zeros included, and nothing else"""
    for U, Z, observed, _ in problems(rng, cold=True):
        close(student.rmse(U, Z, *observed), reference.rmse(U, Z, *observed))


def test_loss__uneven_counts(student, reference, rng):
    """matches when users have different numbers of ratings"""
    for U, Z, observed, lam in problems(rng):
        close(student.loss(U, Z, *observed, lam), reference.loss(U, Z, *observed, lam))


def test_loss__cold(student, reference, rng):
    """penalises users and items that have no ratings too"""
    for U, Z, observed, lam in problems(rng, cold=True):
        close(student.loss(U, Z, *observed, lam), reference.loss(U, Z, *observed, lam))


def test_gradient__uneven_counts(student, reference, rng):
    """matches when users and items have many ratings"""
    for U, Z, observed, lam in problems(rng):
        close(
            keeps_arguments(student.gradient, U, Z, *observed, lam), reference.gradient(U, Z, *observed, lam)
        )


def test_gradient__cold(student, reference, rng):
    """matches when some users and items have none"""
    for U, Z, observed, lam in problems(rng, cold=True):
        close(student.gradient(U, Z, *observed, lam), reference.gradient(U, Z, *observed, lam))


def test_half_step__uneven_counts(student, reference, rng):
    """matches when users have different numbers of ratings"""
    for U, Z, observed, lam in problems(rng):
        arguments = Z, *observed, len(U), lam
        close(keeps_arguments(student.half_step, *arguments), reference.half_step(*arguments))


def test_half_step__cold(student, reference, rng):
    """gives zeros to users with no ratings, the last user included"""
    for U, Z, observed, lam in problems(rng, cold=True):
        close(student.half_step(Z, *observed, len(U), lam), reference.half_step(Z, *observed, len(U), lam))


def test_half_step__few_ratings(student, reference, rng):
    """matches with more factors than ratings, and with one factor"""
    for K, lam in [(8, 0.05), (1, 4.0), (2, 0.004)]:
        arguments = rng.normal(0.5, 1, (5, K)), *random_ratings(rng, 7, 5), 7, lam
        close(student.half_step(*arguments), reference.half_step(*arguments), atol=1e-7)


def alternates(student, reference, U0, Z0, observed, lam, n_sweeps):
    """Compares what a rotation leaves alone with the nearer of the two orders of half-steps."""
    users, items, ratings = observed
    U, Z, losses = parts(
        keeps_arguments(student.fit_als, U0, Z0, *observed, lam, n_sweeps), "U", "Z", "losses"
    )
    U, Z = array(U, U0.shape, "U"), array(Z, Z0.shape, "Z")
    Z1, U1, items_first = reference.fit_als(Z0, U0, items, users, ratings, lam, n_sweeps)
    runs = [reference.fit_als(U0, Z0, *observed, lam, n_sweeps), (U1, Z1, items_first)]
    right_U, right_Z, right_losses = min(runs, key=lambda run: np.abs(run[0] @ run[1].T - U @ Z.T).max())
    same_steps(losses, right_losses, "the losses")
    close(U @ Z.T, right_U @ right_Z.T, "the predictions of the final factors", atol=1e-6)
    close(reference.loss(U, Z, *observed, lam), right_losses[-1], "the loss of the final factors")


def test_alternating__one_sweep(student, reference, rng):
    """solves the second half from the new first half"""
    for problem in problems(rng):
        alternates(student, reference, *problem, 1)


def test_alternating__several_sweeps(student, reference, rng):
    """matches sweep by sweep, with cold users and items, and after converging"""
    for problem, n_sweeps in zip(problems(rng, cold=True), [5, 3]):
        alternates(student, reference, *problem, n_sweeps)
    best, own = rng.uniform(1, 2, (3, 1)), np.arange(3)  # a start that is already a minimum
    alternates(student, reference, best, best.copy(), (own, own, best[:, 0] ** 2 + 0.5), 0.5, 4)


# SGD starts from halved factors and takes small steps, so rounding errors are not amplified.


def test_sgd__uneven_counts(student, reference, rng):
    """matches after one epoch"""
    for U, Z, observed, lam in problems(rng):
        arguments = U / 2, Z / 2, *observed, lam, 0.05
        close(keeps_arguments(student.sgd_epoch, *arguments), reference.sgd_epoch(*arguments))
    # The first rating is predicted exactly, and its step still shrinks both rows.
    users, items, ratings = observed
    U[users[0]], Z[items[0]], ratings[0] = [1.0, 0.5], [0.5, 1.0], 1.0
    arguments = U, Z, users, items, ratings, lam, 0.02
    close(student.sgd_epoch(*arguments), reference.sgd_epoch(*arguments))


def test_sgd__cold(student, reference, rng):
    """leaves users and items with no ratings where they were"""
    for U, Z, observed, lam in problems(rng, cold=True):
        arguments = U / 2, Z / 2, *observed, lam, 0.02
        close(student.sgd_epoch(*arguments), reference.sgd_epoch(*arguments))


def biases_match(reference, answer, observed, N, M, lam, n_sweeps):
    """Compares with the nearer of the two orders of half-steps, and returns the biases."""
    users, items, ratings = observed
    mu, b, c = number(answer[0], "mu"), array(answer[1], (N,), "b"), array(answer[2], (M,), "c")
    mean, c1, b1 = reference.fit_biases(items, users, ratings, M, N, lam, n_sweeps)
    runs = [reference.fit_biases(*observed, N, M, lam, n_sweeps), (mean, b1, c1)]
    nearer = min(runs, key=lambda run: np.abs(run[1] - b).max() + np.abs(run[2] - c).max())
    close((mu, b, c), tuple(nearer), "(mu, b, c)")
    return mu, b, c


def test_biases__sweeps(student, reference, rng):
    """matches after one sweep and after three"""
    for (U, Z, observed, lam), n_sweeps in zip(problems(rng), [1, 3]):
        sizes = len(U), len(Z), lam, n_sweeps
        answer = parts(keeps_arguments(student.fit_biases, *observed, *sizes), "mu", "b", "c")
        biases_match(reference, answer, observed, *sizes)


def test_biases__cold(student, reference, rng):
    """gives a bias of 0 to users and items with no ratings"""
    for U, Z, observed, lam in problems(rng, cold=True):
        sizes = len(U), len(Z), lam, 4
        biases_match(
            reference, parts(student.fit_biases(*observed, *sizes), "mu", "b", "c"), observed, *sizes
        )


def random_model(rng, N, M, mu):
    return mu, rng.normal(0, 1, N), rng.normal(0, 1, M), rng.normal(0, 1, (N, 3)), rng.normal(0, 1, (M, 3))


def test_recommending__predictions(student, reference, rng):
    """predict_ratings matches, outside the range of the stars too"""
    for N, M, mu in [(9, 6, 4.5), (5, 11, 0.5)]:
        arguments = random_model(rng, N, M, mu), *random_ratings(rng, N, M)[:2]
        close(student.predict_ratings(*arguments), reference.predict_ratings(*arguments))


def ranks(student, reference, rng, model, n_rated, n):
    N, M = len(model[1]), len(model[2])
    user = int(rng.integers(N))
    scores = reference.predict_ratings(model, np.full(M, user), np.arange(M))
    others = rng.permutation(np.delete(np.arange(M), scores.argmax()))
    rated = rng.permutation(np.append(scores.argmax(), others)[:n_rated])  # the favourite is among them
    expected = reference.top_n(model, user, rated, n)
    best = integers(keeps_arguments(student.top_n, model, user, rated, n), (None,), "the items", below=M)
    equal(int(np.isin(best, rated).sum()), 0, "the number of recommended items that were already rated")
    equal(len(best) - len(set(best)), 0, "the number of repeated items")
    close(scores[best], scores[expected], "the predictions for the recommended items")


def test_recommending__unseen(student, reference, rng):
    """top_n ranks unseen items, even when every prediction is negative"""
    for mu, n_rated, n in [(3.0, 8, 6), (-20.0, 5, 4), (3.0, 0, 10)]:
        ranks(student, reference, rng, random_model(rng, 6, 30, mu), n_rated, n)
    # Predictions that differ in the fourth decimal, where the only rated item is number 0.
    c = 1e-4 * np.append(12, rng.permutation(12))
    ranks(student, reference, rng, (3.0, np.zeros(2), c, np.zeros((2, 1)), np.ones((13, 1))), 1, 6)


def test_recommending__few_left(student, reference, rng):
    """top_n copes with too few unseen items, and with ties"""
    ranks(student, reference, rng, random_model(rng, 12, 9, 3.0), 5, 7)
    tied = 3.0, np.zeros(4), rng.permutation(20) // 3 / 2, np.zeros((4, 2)), rng.normal(0, 1, (20, 2))
    ranks(student, reference, rng, tied, 4, 8)


def residuals(model, users, items, ratings):
    return ratings - model[0] - model[1][users] - model[2][items]


def ends_on_a_half_step(reference, model, observed, lam):
    """After an exact half-step, the gradient is zero for that half."""
    (mu, _, _, U, Z), (users, items, ratings) = model, observed
    solved = [
        min(np.abs(half).max() for half in reference.gradient(U, Z, users, items, targets, lam)) < 1e-6
        for targets in [residuals(model, *observed), ratings, ratings - mu]
    ]
    require(
        solved[0], "Neither U nor Z is the exact half-step, with lam, on what the biases leave.", got=solved
    )


def test_movielens__two_stages(student, reference, rng):
    """fits the biases and then their residuals, from the right start, with cold users and items"""
    for N, M, K, lam, lam_bias, n_sweeps in [(12, 9, 2, 0.7, 2.0, 2), (8, 13, 3, 1.5, 0.4, 3)]:
        observed = random_ratings(rng, N, M, cold=True)
        model = fitted(student, observed, N, M, K, lam, lam_bias, n_sweeps, rng)
        biases_match(reference, model, observed, N, M, lam_bias, n_sweeps)
        ends_on_a_half_step(reference, model, observed, lam)
        close(model[3][[1, -1]], np.zeros((2, K)), "the factors of the users with no ratings")
        close(model[4][[0, -1]], np.zeros((2, K)), "the factors of the items with no ratings")
    starts_and_sweeps(student, int(rng.integers(2**32)))


def on_movielens(student, reference, rng):
    """(the student's model, the reference's, training triples, test triples), with everyone renumbered."""
    people, films = rng.permutation(100), rng.permutation(100)
    train, test = ((people[part.users], films[part.items], part.ratings) for part in split(load_core(), rng))
    settings = 100, 100, 3, 6.0, 3.0, 6
    right = reference.fit_recommender(*train, *settings, rng)
    model = fitted(student, train, *settings, rng)
    biases_match(reference, model, train, 100, 100, 3.0, 6)
    ends_on_a_half_step(reference, model, train, 6.0)
    return model, right, train, test


def test_movielens__training_loss(student, reference, rng):
    """uses all its factors to lower the loss on MovieLens"""
    model, right, train, _ = on_movielens(student, reference, rng)
    # The third singular value is 0.71 of the first (sd 0.06, least 0.51), far from the cut at 0.01.
    rank = int(np.linalg.matrix_rank(model[3] @ model[4].T, rtol=0.01))
    equal(rank, 3, "the rank of the factors' predictions")
    left = residuals(right, *train)
    mine, theirs = (left @ left / 2 - reference.loss(*m[3:], *train[:2], left, 6.0) for m in (model, right))
    # Between two right runs this ratio has mean 1, sd 0.058 and least 0.82: the mark is 8.6 sd below.
    at_least(mine / theirs, 0.5, "the fall in the loss due to your factors, as a share of the reference's")


def test_movielens__held_out(student, reference, rng):
    """predicts held-out MovieLens ratings"""
    model, right, _, test = on_movielens(student, reference, rng)
    mine, theirs = (reference.rmse(*m[3:], *test[:2], residuals(m, *test)) for m in (model, right))
    # Two right runs differ with sd 0.0092 (most 0.028), so 0.08 is 8.7 sd: under 1e-16 if the tail is
    # normal. Predicting the mean is worse by 0.18 (sd 0.022).
    at_most(mine, theirs + 0.08, "the held-out RMSE")


def test_stuck__poor_minimum(student, reference, rng):
    """ALS ends well above the loss that it reaches from ones, even when the start is nudged"""
    observed, Z = ratings_and_start(student.bad_start())

    def final_loss(start):
        return reference.fit_als(np.zeros((8, 1)), start, *observed, 1.0, 100)[2][-1]

    mark = 1.1 * final_loss(np.ones_like(Z))
    # A random nudge can carry a saddle into a poor minimum by luck. An even one gives every zero one sign.
    nudge = rng.uniform(-0.01, 0.01, Z.shape)
    reached = min(final_loss(Z + change) for change in (nudge, -nudge, 0.01, -0.01))
    if reached < mark:
        require(
            False,
            f"From near your start ALS gets the loss down to {reached:.4g}. It must stay above {mark:.4g}.",
            got="a saddle" if final_loss(Z) >= mark else "not stuck",
        )


def test_vanishing__random_ratings(student, reference, rng):
    """predicts the threshold on random ratings of both signs, with cold users and items"""
    for N, M, cold in [(12, 9, True), (5, 8, False), (7, 7, True)]:
        arguments = *random_ratings(rng, N, M, cold=cold), N, M
        close(student.vanishing_ridge(*arguments), reference.vanishing_ridge(*arguments), rtol=1.01e-4)


def test_means__reversed(student, reference):
    """item 0 leads by a star in the mean, and item 1 by a star in the bias"""
    users, items, ratings = two_rivals(student.misleading_means())
    lead = ratings[items == 0].mean() - ratings[items == 1].mean()
    require(lead >= 1 - 1e-9, f"Item 0 leads by {lead:.3f} in the mean, and 1 is needed.", got="no lead")
    c = reference.fit_biases(users, items, ratings, 12, 12, 1.0, 200)[2]
    require(
        c[1] - c[0] >= 1 - 1e-9,
        f"The biases of items 0 and 1 are {c[0]:.3f} and {c[1]:.3f}.",
        got="too little" if c[1] > c[0] else "not reversed",
    )


def test_challenge__unwatched_films(student, rng):
    """predicts the ratings of films that users did not choose to watch"""
    return unseen_rmse(student.best_table, rng)
