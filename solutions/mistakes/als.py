"""Known mistakes in `als`, each with its hint, and answers that learn nothing."""

import numpy as np

from autograder.course import alternative, fake, mistake
from solutions.als import (
    INITIAL_SCALE,
    fit_als,
    fit_biases,
    fit_recommender,
    gradient,
    half_step,
    loss,
    predict,
    predict_ratings,
    rmse,
    top_n,
    vanishing_ridge,
)

ELSEWHERE = np.random.default_rng(0)


def every_cell(users, items, ratings, N, M):
    R = np.zeros((N, M))
    R[users, items] = ratings
    return *np.indices((N, M)).reshape(2, -1), R.ravel()


def without_zeros(users, items, ratings):
    return users[ratings != 0], items[ratings != 0], ratings[ratings != 0]


def solve_each(Z, users, items, ratings, n_users, matrix):
    rows = [(Z[items[users == i]], ratings[users == i]) for i in range(n_users)]
    return np.array([np.linalg.solve(matrix(own), own.T @ r) for own, r in rows])


def factors_for(targets, users, items, Z, n_users, lam, n_sweeps):
    return fit_als(np.zeros((n_users, Z.shape[1])), Z, users, items, targets, lam, n_sweeps)[:2]


@mistake("rmse", "Your error runs over every cell, with 0 for the missing ones. Use the given ratings only.")
def rmse_over_all_cells(U, Z, users, items, ratings):
    return rmse(U, Z, *every_cell(users, items, ratings, len(U), len(Z)))


@mistake("rmse", "You divide by the number of cells in the table. Divide by the number of given ratings.")
def divides_by_all_cells(U, Z, users, items, ratings):
    return rmse(U, Z, users, items, ratings) * np.sqrt(len(ratings) / (len(U) * len(Z)))


@mistake("rmse", "Your result is the mean squared error. Its square root is missing.")
def no_root(U, Z, users, items, ratings):
    return rmse(U, Z, users, items, ratings) ** 2


@mistake("loss", "Your loss has no ridge term.")
def ridge_left_out(U, Z, users, items, ratings, lam):
    return loss(U, Z, users, items, ratings, 0.0)


@mistake("loss", "Your loss penalises a row once for each of its ratings. Every row is penalised once.")
def ridge_per_rating(U, Z, users, items, ratings, lam):
    return loss(U, Z, users, items, ratings, 0.0) + lam / 2 * np.sum(U[users] ** 2 + Z[items] ** 2)


@mistake("loss", "Your loss counts each missing cell as a rating of 0. Missing cells play no part.")
def loss_over_all_cells(U, Z, users, items, ratings, lam):
    return loss(U, Z, *every_cell(users, items, ratings, len(U), len(Z)), lam)


@mistake("loss", "Your loss skips ratings of 0 as if they were missing. They count like any other.")
def loss_skips_zeros(U, Z, users, items, ratings, lam):
    return loss(U, Z, *without_zeros(users, items, ratings), lam)


@mistake("loss", "Your ridge term is twice too large. The factor of a half applies to it as well.")
def ridge_not_halved(U, Z, users, items, ratings, lam):
    return loss(U, Z, users, items, ratings, 2 * lam)


@mistake(
    "gradient",
    "Only the last rating of each user and item reaches your gradient. With repeated indices, numpy's "
    "indexed addition does not accumulate.",
)
def repeated_indices_lost(U, Z, users, items, ratings, lam):
    errors = (ratings - predict(U, Z, users, items))[:, None]
    dU, dZ = lam * U, lam * Z
    dU[users] -= errors * Z[items]
    dZ[items] -= errors * U[users]
    return dU, dZ


@mistake("gradient", "The errors enter your gradient with the wrong sign. The ridge part is right.")
def error_sign(U, Z, users, items, ratings, lam):
    return tuple(-half for half in gradient(U, Z, users, items, ratings, -lam))


@mistake("gradient", "Your gradient leaves out the ridge term.")
def gradient_without_ridge(U, Z, users, items, ratings, lam):
    return gradient(U, Z, users, items, ratings, 0.0)


@mistake(
    "half_step",
    "Your Gram matrix runs over every item, which treats missing ratings as 0. Each user's runs over the "
    "items that they rated.",
)
def gram_over_everyone(Z, users, items, ratings, n_users, lam):
    return half_step(Z, *every_cell(users, items, ratings, n_users, len(Z)), n_users, lam)


@mistake("half_step", "You treat a rating of 0 as missing. Keep track of which pairs are observed instead.")
def zero_taken_for_missing(Z, users, items, ratings, n_users, lam):
    return half_step(Z, *without_zeros(users, items, ratings), n_users, lam)


@mistake("half_step", "You add lam to every entry of the Gram matrix. It belongs on the diagonal only.")
def lam_on_every_entry(Z, users, items, ratings, n_users, lam):
    rows = [(Z[items[users == i]], ratings[users == i]) for i in range(n_users)]
    return np.array([np.linalg.lstsq(own.T @ own + lam, own.T @ r, rcond=None)[0] for own, r in rows])


@mistake("half_step", "Your ridge term grows with the user's number of ratings. Here it is the same for all.")
def lam_scaled_by_counts(Z, users, items, ratings, n_users, lam):
    identity = np.eye(Z.shape[1])
    return solve_each(Z, users, items, ratings, n_users, lambda z: z.T @ z + lam * max(len(z), 1) * identity)


@mistake("half_step", "You return rows only for users who have ratings. Return n_users rows, cold ones too.")
def size_from_distinct_ids(Z, users, items, ratings, n_users, lam):
    return half_step(Z, users, items, ratings, n_users, lam)[np.unique(users)]


@mistake("half_step", "Your rows stop at the last user who has a rating. Return n_users rows, cold ones too.")
def size_from_largest_id(Z, users, items, ratings, n_users, lam):
    return half_step(Z, users, items, ratings, users.max() + 1, lam)


@mistake("fit_als", "Both of your half-steps start from the old factors. The second uses the first's result.")
def stale_factors(U, Z, users, items, ratings, lam, n_sweeps):
    losses = [loss(U, Z, users, items, ratings, lam)]
    for _ in range(n_sweeps):
        U, Z = (
            half_step(Z, users, items, ratings, len(U), lam),
            half_step(U, items, users, ratings, len(Z), lam),
        )
        losses.append(loss(U, Z, users, items, ratings, lam))
    return U, Z, losses


@mistake("fit_als", "Your losses begin after the first sweep. The first is that of the given factors.")
def first_loss_missing(U, Z, users, items, ratings, lam, n_sweeps):
    U, Z, losses = fit_als(U, Z, users, items, ratings, lam, n_sweeps)
    return U, Z, losses[1:]


@mistake("fit_als", "Your Z stops at the last item that is rated. It keeps a row for every item.")
def items_counted_from_the_ratings(U, Z, users, items, ratings, lam, n_sweeps):
    U, Z, losses = fit_als(U, Z, users, items, ratings, lam, n_sweeps)
    return U, Z[: items.max() + 1], losses


@mistake(
    "sgd_epoch",
    "Your item's step uses the user's row after it has moved. Both use the old values, and a numpy row is a "
    "view, not a copy.",
)
def just_updated_factor(U, Z, users, items, ratings, lam, step):
    U, Z, n, m = U.copy(), Z.copy(), np.bincount(users), np.bincount(items)
    for i, j, rating in zip(users, items, ratings):
        error = rating - U[i] @ Z[j]
        U[i] += step * (error * Z[j] - lam / n[i] * U[i])
        Z[j] += step * (error * U[i] - lam / m[j] * Z[j])
    return U, Z


@mistake("sgd_epoch", "You apply the whole of lam at every rating. Share it among the row's ratings.")
def whole_ridge_at_every_step(U, Z, users, items, ratings, lam, step):
    U, Z = U.copy(), Z.copy()
    for i, j, rating in zip(users, items, ratings):
        error = rating - U[i] @ Z[j]
        U[i], Z[j] = U[i] + step * (error * Z[j] - lam * U[i]), Z[j] + step * (error * U[i] - lam * Z[j])
    return U, Z


@mistake(
    "fit_biases", "Each of your biases ignores the other kind. Subtract the other's latest values first."
)
def biases_fitted_separately(users, items, ratings, n_users, n_items, lam, n_sweeps):
    mu, b, _ = fit_biases(users, items, ratings, n_users, n_items, lam, 1)
    return mu, b, fit_biases(items, users, ratings, n_items, n_users, lam, 1)[1]


@mistake("fit_biases", "Your biases are plain means. The ridge weight should shrink them towards 0.")
def biases_not_shrunk(users, items, ratings, n_users, n_items, lam, n_sweeps):
    return fit_biases(users, items, ratings, n_users, n_items, 1e-14, n_sweeps)


@mistake("predict_ratings", "You clip predictions to the range of the stars. Leave them as they are.")
def clipped(model, users, items):
    return np.clip(predict_ratings(model, users, items), 0.5, 5)


@mistake("top_n", "You recommend items that the user has already rated.")
def recommends_rated_items(model, user, rated, n):
    return top_n(model, user, rated[:0], n)


@mistake("top_n", "You return the items with the lowest predictions. Sorting is ascending by default.")
def worst_first(model, user, rated, n):
    return top_n(model, user, rated, len(model[2]))[::-1][:n]


@mistake("top_n", "You drop rated items after taking the top n, which leaves too few. Drop them first.")
def filters_too_late(model, user, rated, n):
    best = top_n(model, user, rated[:0], n)
    return best[~np.isin(best, rated)]


@mistake("fit_recommender", "Your factors are all zero. ALS never leaves a start of zeros: start at random.")
def zero_initial_factors(users, items, ratings, n_users, n_items, K, lam, lam_bias, n_sweeps, rng):
    mu, b, c = fit_biases(users, items, ratings, n_users, n_items, lam_bias, n_sweeps)
    left = ratings - mu - b[users] - c[items]
    return mu, b, c, *factors_for(left, users, items, np.zeros((n_items, K)), n_users, lam, n_sweeps)


@mistake("fit_recommender", "Your factors are fitted to the raw ratings. Fit what the mean and biases leave.")
def factors_on_raw_ratings(users, items, ratings, n_users, n_items, K, lam, lam_bias, n_sweeps, rng):
    Z = rng.normal(0, INITIAL_SCALE, (n_items, K))
    biases = fit_biases(users, items, ratings, n_users, n_items, lam_bias, n_sweeps)
    return *biases, *factors_for(ratings, users, items, Z, n_users, lam, n_sweeps)


@mistake("fit_recommender", "Your biases are fitted with lam. They have their own weight, lam_bias.")
def one_ridge_weight(users, items, ratings, n_users, n_items, K, lam, lam_bias, n_sweeps, rng):
    return fit_recommender(users, items, ratings, n_users, n_items, K, lam, lam, n_sweeps, rng)


@mistake("predict", "For a single pair you return a bare number. The result always has shape (T,).")
def single_pair_squeezed(U, Z, users, items):
    return np.squeeze(predict(U, Z, users, items))


@mistake("half_step", "You raise a small lam to a floor. Use it as given: any lam above 0 is safe.")
def ridge_floored(Z, users, items, ratings, n_users, lam):
    return half_step(Z, users, items, ratings, n_users, max(lam, 0.01))


@mistake("fit_als", "You stop once the loss stops falling. Make exactly n_sweeps sweeps.")
def stops_early(U, Z, users, items, ratings, lam, n_sweeps):
    losses = fit_als(U, Z, users, items, ratings, lam, n_sweeps)[2]
    made = next((k for k in range(1, n_sweeps) if losses[k - 1] - losses[k] < 1e-9), n_sweeps)
    return fit_als(U, Z, users, items, ratings, lam, made)


@mistake("top_n", "You recommend item 0 when it is the only rated item. Do you take that array for empty?")
def item_zero_taken_for_none(model, user, rated, n):
    return top_n(model, user, rated if rated.any() else rated[:0], n)


@mistake("top_n", "You treat close predictions as tied. Rank them without rounding.")
def ranks_rounded_predictions(model, user, rated, n):
    unseen = np.setdiff1d(np.arange(len(model[2])), rated)
    scores = predict_ratings(model, np.full(len(unseen), user), unseen).round(2)
    return unseen[np.argsort(-scores, kind="stable")[:n]]


def two_stages(users, items, ratings, n_users, Z, lam, lam_bias, bias_sweeps, factor_sweeps):
    mu, b, c = fit_biases(users, items, ratings, n_users, len(Z), lam_bias, bias_sweeps)
    left = ratings - mu - b[users] - c[items]
    return mu, b, c, *factors_for(left, users, items, Z, n_users, lam, factor_sweeps)


@mistake("fit_recommender", "Your factors start too large. Their standard deviation is INITIAL_SCALE.")
def start_not_scaled(users, items, ratings, n_users, n_items, K, lam, lam_bias, n_sweeps, rng):
    Z = rng.standard_normal((n_items, K))
    return two_stages(users, items, ratings, n_users, Z, lam, lam_bias, n_sweeps, n_sweeps)


@mistake("fit_recommender", "Your factors start too small. INITIAL_SCALE is their standard deviation.")
def start_scaled_twice(users, items, ratings, n_users, n_items, K, lam, lam_bias, n_sweeps, rng):
    Z = INITIAL_SCALE * rng.normal(0, INITIAL_SCALE, (n_items, K))
    return two_stages(users, items, ratings, n_users, Z, lam, lam_bias, n_sweeps, n_sweeps)


@mistake("fit_recommender", "Your factors all start with one sign. Draw them from a normal with mean 0.")
def start_positive(users, items, ratings, n_users, n_items, K, lam, lam_bias, n_sweeps, rng):
    Z = rng.uniform(0, 2 * INITIAL_SCALE, (n_items, K))
    return two_stages(users, items, ratings, n_users, Z, lam, lam_bias, n_sweeps, n_sweeps)


@mistake("fit_recommender", "Your start is random, but does not come from the rng that is passed in.")
def start_from_another_generator(users, items, ratings, n_users, n_items, K, lam, lam_bias, n_sweeps, rng):
    Z = ELSEWHERE.normal(0, INITIAL_SCALE, (n_items, K))
    return two_stages(users, items, ratings, n_users, Z, lam, lam_bias, n_sweeps, n_sweeps)


@mistake("fit_recommender", "Your start is the same for every rng. Draw it from the one that is passed in.")
def start_from_a_fixed_seed(users, items, ratings, n_users, n_items, K, lam, lam_bias, n_sweeps, rng):
    Z = np.random.default_rng(0).normal(0, INITIAL_SCALE, (n_items, K))
    return two_stages(users, items, ratings, n_users, Z, lam, lam_bias, n_sweeps, n_sweeps)


@mistake("fit_recommender", "Your factors get too many half-steps. Each stage makes n_sweeps sweeps.")
def ten_sweeps_always(users, items, ratings, n_users, n_items, K, lam, lam_bias, n_sweeps, rng):
    Z = rng.normal(0, INITIAL_SCALE, (n_items, K))
    return two_stages(users, items, ratings, n_users, Z, lam, lam_bias, n_sweeps, 10)


@mistake("fit_recommender", "Your factors get too few half-steps. Each stage makes n_sweeps whole sweeps.")
def sweeps_halved(users, items, ratings, n_users, n_items, K, lam, lam_bias, n_sweeps, rng):
    Z = rng.normal(0, INITIAL_SCALE, (n_items, K))
    return two_stages(users, items, ratings, n_users, Z, lam, lam_bias, n_sweeps, max(1, n_sweeps // 2))


@fake("fit_recommender")
def the_mean_for_everyone(users, items, ratings, n_users, n_items, K, lam, lam_bias, n_sweeps, rng):
    return (
        ratings.mean(),
        np.zeros(n_users),
        np.zeros(n_items),
        np.zeros((n_users, K)),
        np.zeros((n_items, K)),
    )


@fake("fit_recommender")
def untrained_factors(users, items, ratings, n_users, n_items, K, lam, lam_bias, n_sweeps, rng):
    biases = fit_biases(users, items, ratings, n_users, n_items, lam_bias, n_sweeps)
    return *biases, rng.normal(0, INITIAL_SCALE, (n_users, K)), rng.normal(0, INITIAL_SCALE, (n_items, K))


@fake("fit_als")
def never_moves(U, Z, users, items, ratings, lam, n_sweeps):
    return U, Z, [loss(U, Z, users, items, ratings, lam)] * (n_sweeps + 1)


@mistake("bad_start", "Your start is a saddle, which the smallest nudge leaves. A local minimum holds on.")
def starts_at_zero():
    return [0, 0, 1, 1], [0, 1, 0, 1], [5, 5, 5, 5], [[0], [0]]


@mistake("bad_start", "Your start is a saddle, which the smallest nudge leaves. A local minimum holds on.")
def linked_cliques_from_zero():
    pairs = [(i, j) for i in range(8) for j in range(8) if i // 4 == j // 4] + [(0, 7)]
    return *zip(*pairs), [5] * 33, [[0]] * 8


@mistake("bad_start", "ALS fits your ratings as well from your start. A wrong sign has to cost something.")
def cliques_with_no_link():
    return [0, 1], [0, 1], [5, 5], [[2], [-2]]


@alternative("bad_start")
def cliques_with_two_links():
    pairs = [(i, j) for i in range(8) for j in range(8) if i % 2 == j % 2] + [(0, 1), (3, 2)]
    return *zip(*pairs), [4] * 32 + [5, 4.5], [[-1], [3]] * 4


@mistake("vanishing_ridge", "Your answer is the largest rating in size. Ratings that agree add their pull.")
def largest_rating(users, items, ratings, n_users, n_items):
    return np.abs(ratings).max()


@mistake(
    "vanishing_ridge", "Your answer is right for one user or one item. Other ratings need not all agree."
)
def root_sum_of_squares(users, items, ratings, n_users, n_items):
    return np.linalg.norm(ratings)


@mistake("vanishing_ridge", "Your answer is the threshold's square. A sweep divides by lam twice.")
def threshold_squared(users, items, ratings, n_users, n_items):
    return vanishing_ridge(users, items, ratings, n_users, n_items) ** 2


@mistake("vanishing_ridge", "You centre the ratings first. fit_als takes them as they are.")
def threshold_of_centred_ratings(users, items, ratings, n_users, n_items):
    return vanishing_ridge(users, items, ratings - ratings.mean(), n_users, n_items)


@alternative("vanishing_ridge")
def by_tiny_half_steps(users, items, ratings, n_users, n_items):
    Z = np.random.default_rng(1).normal(size=(n_items, 1))
    for _ in range(400):
        U = half_step(1e-9 * Z / np.linalg.norm(Z), users, items, ratings, n_users, 1.0)
        Z = half_step(U, items, users, ratings, n_items, 1.0)
    return np.sqrt(np.linalg.norm(Z) / 1e-9)


@mistake("misleading_means", "Item 0 keeps the higher bias. The model needs evidence of who is generous.")
def raters_with_no_history():
    return [0, 1], [0, 1], [3, 2]


@mistake(
    "misleading_means", "The biases are in the right order, but too close. The ridge shrinks thin evidence."
)
def too_little_evidence():
    return [0, 0, 0, 1, 1, 1], [0, 2, 3, 1, 2, 3], [3, 5, 5, 2, 1, 1]


@mistake("misleading_means", "Item 0 must lead item 1 by a whole star in the mean.")
def no_lead_in_the_mean():
    return [0, 0], [0, 1], [1, 5]


@alternative("misleading_means")
def two_large_camps():
    rows = [(user, item, 5 - 4 * (user % 2)) for user in range(12) for item in range(2, 12)]
    rows += [(user, user % 2, 4 - 1.25 * (user % 2)) for user in range(12)]
    return tuple(zip(*rows))


@fake("best_table")
def the_recommender_as_it_stands(users, items, ratings, n_users, n_items, rng):
    mu, b, c, U, Z = fit_recommender(users, items, ratings, n_users, n_items, 3, 3.0, 5.0, 10, rng)
    return mu + b[:, None] + c + U @ Z.T


@fake("best_table")
def three_stars_for_all(users, items, ratings, n_users, n_items, rng):
    return np.full((n_users, n_items), 3.0)
