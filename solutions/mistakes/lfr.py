"""Known mistakes in the fairness assignment, and answers that learn nothing."""

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax

from autograder.course import alternative, fake, harmless, mistake
from solutions.lfr import (
    W_MAX,
    calibration_gaps,
    choose,
    discrimination,
    error_gaps,
    fit_lfr,
    fit_logistic,
    lfr_gradients,
    lfr_losses,
    logistic_loss,
    memberships,
    moment_twins,
    predict,
    predict_linear,
    trade_off,
)


@mistake("discrimination", "Your gap has a sign. It is an absolute difference, whichever group is ahead.")
def signed_gap(y, s):
    return y[s == 1].mean() - y[s == 0].mean()


@mistake(
    "discrimination", "Your result matches dividing each group's sum by N. Divide by that group's own size."
)
def group_sums_over_n(y, s):
    return abs(y[s == 1].sum() - y[s == 0].sum()) / len(y)


@mistake("discrimination", "Your result matches thresholding y at 1/2. This function uses y as it is.")
def thresholds_first(y, s):
    return discrimination(1.0 * (y >= 0.5), s)


@mistake("discrimination", "You use a group as an index, but s may hold floats. Compare it with 0 or 1.")
def group_as_an_index(y, s):
    groups = [[], []]
    for prediction, group in zip(y, s):
        groups[group].append(prediction)
    return abs(np.mean(groups[1]) - np.mean(groups[0]))


@mistake("error_gaps", "Your equalised odds gap averages the two gaps in rates. It is the larger of them.")
def odds_averaged(y, t, s):
    opportunity, _, accuracy = error_gaps(y, t, s)
    return opportunity, (opportunity + error_gaps(y, 1 - t, s)[0]) / 2, accuracy


@mistake(
    "error_gaps",
    "Your equal opportunity gap is taken among people with t = 0. Take it among those with t = 1.",
)
def opportunity_among_negatives(y, t, s):
    return error_gaps(y, 1 - t, s)


@mistake(
    "calibration_gaps", "Your result matches leaving out predictions of exactly 1. They go in the last bin."
)
def drops_ones(y, t, s, bins):
    return calibration_gaps(y[y < 1], t[y < 1], s[y < 1], bins)


@mistake(
    "calibration_gaps", "Your strong gap pools the groups in each bin. Compare t with y in each group apart."
)
def strong_gap_pooled(y, t, s, bins):
    return calibration_gaps(y, t, s, bins)[0], calibration_gaps(y, t, 0 * s, bins)[1]


@mistake(
    "calibration_gaps", "Your result matches putting a prediction on an edge in the bin below. It goes above."
)
def edges_go_down(y, t, s, bins):
    return calibration_gaps(np.maximum(y - 1e-12, 0), t, s, bins)


@mistake(
    "consistency", "Your result matches counting each person among their own k neighbours. Leave them out."
)
def own_neighbour(X, y, k):
    return 1 - np.abs(y - y[np.argsort(cdist(X, X))[:, :k]].mean(axis=1)).mean()


@mistake(
    "consistency",
    "Your result matches the paper's misprinted formula, which sums the neighbours. Compare with their mean.",
)
def neighbours_summed(X, y, k):
    nearest = np.argsort(cdist(X, X) + np.diag(np.full(len(X), np.inf)))[:, :k]
    return 1 - np.abs(y - y[nearest].sum(axis=1)).mean() / k


@mistake(
    "consistency",
    "Your result matches averaging the differences from each neighbour. Average the neighbours first.",
)
def differences_averaged(X, y, k):
    nearest = np.argsort(cdist(X, X) + np.diag(np.full(len(X), np.inf)))[:, :k]
    return 1 - np.abs(y[:, None] - y[nearest]).mean()


@mistake(
    "logistic_loss", "Your result matches targets coded 1 and 2, as in the raw German file. Here t is 0 or 1."
)
def labels_one_and_two(X, t, w, lam):
    return logistic_loss(X, t - 1, w, lam)


@mistake("logistic_loss", "Your cross-entropy is summed over people. It is a mean.")
def cross_entropy_summed(X, t, w, lam):
    loss, gradient = logistic_loss(X, t, w, lam / len(X))
    return len(X) * loss, len(X) * gradient


@mistake(
    "logistic_loss",
    "A large score rounds the sigmoid to 0 or 1, and its logarithm is lost. Work from the score itself.",
)
def log_of_sigmoid(X, t, w, lam):
    y = expit(X @ w)
    loss = -np.mean(t * np.log(y) + (1 - t) * np.log(1 - y)) + lam / 2 * (w @ w)
    return loss, logistic_loss(X, t, w, lam)[1]


@mistake("fit_logistic", "Your weights match a penalty twice too large. The penalty has a factor of 1/2.")
def penalty_doubled(X, t, lam):
    return fit_logistic(X, t, 2 * lam)


@mistake("memberships", "Your memberships favour distant prototypes. The exponent has a minus sign.")
def softmax_sign(X, mu, beta):
    return memberships(X, mu, -beta)


@mistake("memberships", "Your columns sum to 1. Normalise over the prototypes, so that each row does.")
def softmax_axis(X, mu, beta):
    return memberships(mu, X, beta).T


@mistake("memberships", "Your result matches using the distance. The exponent holds its square.")
def distance_not_squared(X, mu, beta):
    return softmax(-beta * cdist(X, mu), axis=1)


@mistake(
    "memberships",
    "Far from every prototype, all of a row's exponentials underflow to 0. Shift each row's exponents first.",
)
def underflow(X, mu, beta):
    weights = np.exp(-beta * cdist(X, mu, "sqeuclidean"))
    return weights / weights.sum(axis=1, keepdims=True)


@mistake("predict", "Your result is the score. The head passes it through the sigmoid.")
def no_sigmoid(R, w):
    return R @ w


@mistake(
    "predict_linear",
    "Your result matches the sigmoid head. The linear head squashes each weight, then mixes.",
)
def sigmoid_outside(R, w):
    return predict(R, w)


@mistake("lfr_losses", "Your parity loss divides each group's sum by N. Divide by that group's own size.")
def parity_sums_over_n(X, t, s, mu, w, beta):
    R = memberships(X, mu, beta)
    return *lfr_losses(X, t, s, mu, w, beta)[:2], np.abs((1 - 2 * s) @ R).mean() / len(X)


@mistake(
    "lfr_losses",
    "Your parity loss is always 0, as when signed gaps cancel. Take each prototype's absolute gap.",
)
def absolute_value_outside(X, t, s, mu, w, beta):
    R = memberships(X, mu, beta)
    return *lfr_losses(X, t, s, mu, w, beta)[:2], abs(
        np.mean(R[s == 0].mean(axis=0) - R[s == 1].mean(axis=0))
    )


@mistake("lfr_losses", "Your parity loss is summed over the prototypes. It is their mean.")
def parity_summed(X, t, s, mu, w, beta):
    reconstruction, prediction, parity = lfr_losses(X, t, s, mu, w, beta)
    return reconstruction, prediction, parity * len(mu)


@mistake(
    "lfr_losses", "Your reconstruction loss is averaged over features too. Sum over features; average people."
)
def reconstruction_per_feature(X, t, s, mu, w, beta):
    reconstruction, prediction, parity = lfr_losses(X, t, s, mu, w, beta)
    return reconstruction / X.shape[1], prediction, parity


@mistake(
    "lfr_gradients", "Your gradient treats the memberships as constants. They also depend on the prototypes."
)
def memberships_held_fixed(X, t, s, mu, w, beta, lambdas):
    R = memberships(X, mu, beta)
    return 2 * lambdas[0] / len(X) * R.T @ (R @ mu - X), lfr_gradients(X, t, s, mu, w, beta, lambdas)[1]


@mistake(
    "lfr_gradients",
    "Your gradient follows only the memberships. Prototypes also enter the reconstruction directly.",
)
def no_direct_path(X, t, s, mu, w, beta, lambdas):
    R = memberships(X, mu, beta)
    d_mu, d_w = lfr_gradients(X, t, s, mu, w, beta, lambdas)
    return d_mu - 2 * lambdas[0] / len(X) * R.T @ (R @ mu - X), d_w


@mistake(
    "lfr_gradients",
    "The parity part of your gradient is K times too large. That loss is a mean over prototypes.",
)
def parity_gradient_summed(X, t, s, mu, w, beta, lambdas):
    return lfr_gradients(X, t, s, mu, w, beta, (*lambdas[:2], lambdas[2] * len(mu)))


@mistake(
    "lfr_gradients", "The parity part of your gradient divides by N. That loss is a mean over K prototypes."
)
def parity_gradient_over_n(X, t, s, mu, w, beta, lambdas):
    return lfr_gradients(X, t, s, mu, w, beta, (*lambdas[:2], lambdas[2] * len(mu) / len(X)))


@mistake(
    "lfr_gradients", "The parity part of your gradient has the wrong sign. Check which group is subtracted."
)
def parity_gradient_negated(X, t, s, mu, w, beta, lambdas):
    return lfr_gradients(X, t, s, mu, w, beta, (*lambdas[:2], -lambdas[2]))


@mistake(
    "fit_lfr", "You return the starting prototypes. Each round must update them, as well as the weights."
)
def prototypes_never_move(X, t, s, mu, w, beta, lambdas):
    R = memberships(X, mu, beta)
    return mu, minimize(lambda w: logistic_loss(R, t, w, 0.0), w, jac=True, bounds=[(-W_MAX, W_MAX)]).x


@mistake(
    "fit_lfr", "You return the starting weights. Each round must update them, as well as the prototypes."
)
def weights_never_move(X, t, s, mu, w, beta, lambdas):
    return fit_lfr(X, t, s, mu, w, beta, lambdas)[0], w


@mistake(
    "fit_lfr", "Your weights grow past W_MAX. Keep them within the bounds each time that you update them."
)
def weights_unbounded(X, t, s, mu, w, beta, lambdas):
    mu, w = fit_lfr(X, t, s, mu, w, beta, lambdas)
    R = memberships(X, mu, beta)
    return mu, minimize(lambda w: logistic_loss(R, t, w, 0.0), w, jac=True).x


@mistake("fit_lfr", "Your fit matches one with no parity loss. Lower the total, with all three weights.")
def ignores_parity(X, t, s, mu, w, beta, lambdas):
    return fit_lfr(X, t, s, mu, w, beta, (*lambdas[:2], 0.0))


@mistake("trade_off", "Your figures match the training set. Measure them on the validation set.")
def scored_on_train(train, validation, mu, w, beta, settings):
    return trade_off(train, train, mu, w, beta, settings)


@mistake("choose", "Your choice leaves out a model whose discrimination equals the limit. It is allowed.")
def strict_limit(accuracies, discriminations, limit):
    return choose(accuracies, discriminations, np.nextafter(limit, -1))


@mistake(
    "choose",
    "You always choose the fairest model, which may have collapsed. Within the limit, accuracy decides.",
)
def always_the_fairest(accuracies, discriminations, limit):
    return int(np.argmin(discriminations))


@mistake("error_gaps", "Your gaps are 0 when a group is never accepted. Its rates are 0, and still count.")
def rejected_group_skipped(y, t, s):
    return error_gaps(y, t, s) if y[s == 0].any() and y[s == 1].any() else (0.0, 0.0, 0.0)


@mistake(
    "consistency", "People are their own neighbours when the others are far away. Distances have no bound."
)
def own_distance_finite(X, y, k):
    nearest = np.argsort(cdist(X, X) + 1000 * np.eye(len(X)), axis=1)[:, :k]
    return 1 - np.abs(y - y[nearest].mean(axis=1)).mean()


@mistake("consistency", "You take everyone who is tied for the last place. Take exactly k neighbours.")
def all_tied_neighbours(X, y, k):
    distances = cdist(X, X) + np.diag(np.full(len(X), np.inf))
    near = distances <= np.sort(distances, axis=1)[:, [k - 1]]
    return 1 - np.abs(y - near @ y / near.sum(axis=1)).mean()


@mistake(
    "fit_logistic", "You stop after a fixed number of steps, too few for a small lam. Watch the gradient."
)
def thousand_steps(X, t, lam):
    w, step = np.zeros(X.shape[1]), 1 / (lam + np.sum(X**2) / (4 * len(X)))
    for _ in range(1000):
        w = w - step * logistic_loss(X, t, w, lam)[1]
    return w


@mistake("fit_logistic", "You keep the weights within W_MAX. That bound is for fit_lfr alone.")
def baseline_bounded(X, t, lam):
    return np.clip(fit_logistic(X, t, lam), -W_MAX, W_MAX)


@mistake("predict_linear", "You clip the weights to W_MAX. A head uses them as given.")
def head_clips_weights(R, w):
    return predict_linear(R, np.clip(w, -W_MAX, W_MAX))


@mistake(
    "trade_off", "Your fits carry over from one setting to the next. Each starts from the given mu and w."
)
def warm_starts(train, validation, mu, w, beta, settings):
    results = []
    for lambdas in settings:
        results += trade_off(train, validation, mu, w, beta, [lambdas])
        mu, w = results[-1][:2]
    return results


@mistake("choose", "You return the first model with the best allowed accuracy, even if it is over the limit.")
def looks_up_the_accuracy(accuracies, discriminations, limit):
    return list(accuracies).index(accuracies[choose(accuracies, discriminations, limit)])


@mistake("choose", "You score models over the limit as 0, which ties with an accuracy of 0. Leave them out.")
def masks_by_multiplying(accuracies, discriminations, limit):
    allowed = discriminations <= limit
    return int(np.argmax(accuracies * allowed) if allowed.any() else discriminations.argmin())


@mistake("predict", "You clip the probabilities. The head returns them as they are, however near 0 or 1.")
def head_clipped(R, w):
    return np.clip(predict(R, w), 1e-3, 1 - 1e-3)


@mistake("lfr_losses", "Clipping the probabilities caps the cost of a confident error. Work from the score.")
def loss_clipped(X, t, s, mu, w, beta):
    reconstruction, _, parity = lfr_losses(X, t, s, mu, w, beta)
    y = np.clip(predict(memberships(X, mu, beta), w), 1e-3, 1 - 1e-3)
    return reconstruction, -np.mean(t * np.log(y) + (1 - t) * np.log(1 - y)), parity


@mistake(
    "fit_lfr", "Your fit matches one with no reconstruction loss. Lower the total, with all three weights."
)
def ignores_reconstruction(X, t, s, mu, w, beta, lambdas):
    return fit_lfr(X, t, s, mu, w, beta, (0.0, *lambdas[1:]))


@mistake("fit_lfr", "Your fit matches a reconstruction weight of 1. Use the weight that you are given.")
def reconstruction_unweighted(X, t, s, mu, w, beta, lambdas):
    return fit_lfr(X, t, s, mu, w, beta, (1.0, *lambdas[1:]))


@mistake(
    "fit_lfr", "Under a heavy parity weight your prototypes stay at their start. They must move then too."
)
def frozen_under_heavy_parity(X, t, s, mu, w, beta, lambdas):
    if lambdas[2] <= 0.1:
        return fit_lfr(X, t, s, mu, w, beta, lambdas)
    R = memberships(X, mu, beta)
    return mu, minimize(lambda w: logistic_loss(R, t, w, 0.0), w, jac=True, bounds=[(-W_MAX, W_MAX)]).x


@mistake("moment_twins", "All of your moments agree but the last. The m-th must agree too.")
def one_moment_short(m):
    return moment_twins(m - 1)


@mistake("moment_twins", "Your groups come too close. Keep every pair from different groups 0.05 apart.")
def squeezed_together(m):
    r, s = moment_twins(m)
    return r / 10, s


@alternative("moment_twins")
def interleaved_polygons(m):
    # The shadows of a regular polygon's corners have moments that turning it does not change.
    corners = np.arange(2 * m + 2)
    return list((1 + np.cos(np.pi * corners / (m + 1))) / 2), list(corners % 2 == 0)


@mistake("calibrated_yet_unequal", "Your groups have different base rates. They must be equal.")
def perfect_scores():
    return [0, 1], [0, 1], [0, 1]


@mistake("calibrated_yet_unequal", "A score of yours is not the share of t = 1 among its holders in a group.")
def nearly_calibrated():
    return [0.49, 0.49, 0.5, 0.5], [0, 1, 0, 1], [0, 0, 1, 1]


@mistake("calibrated_yet_unequal", "Your score is calibrated, but the decisions must be further from parity.")
def gap_of_four_fifths():
    return [0.4] * 5 + [0.5] * 4 + [0], [1, 1, 0, 0, 0] * 2, [0] * 5 + [1] * 5


@alternative("calibrated_yet_unequal")
def a_few_sure_things():
    # Group 1 all score 1/2. In group 0, two certain people let the other 38 fall just short of it.
    return [0.5] * 2 + [1] * 2 + [18 / 38] * 38, [0, 1] + [1] * 20 + [0] * 20, [1] * 2 + [0] * 40


@mistake(
    "price_of_parity", "You always change the decisions of group 1. Which group's rate is cheaper to move?"
)
def always_group_one(t, s, limit):
    return 1 - np.mean(s) * max(discrimination(t, s) - limit, 0)


@mistake("price_of_parity", "You move both groups to a common rate. Uneven shares of the change cost less.")
def both_groups_move(t, s, limit):
    return 1 - 2 * np.var(s) * max(discrimination(t, s) - limit, 0)


@mistake("price_of_parity", "Your accuracy exceeds 1 when the targets already meet the limit.")
def negative_price(t, s, limit):
    return 1 - min(np.mean(s), 1 - np.mean(s)) * (discrimination(t, s) - limit)


@alternative("price_of_parity")
def linear_programme(t, s, limit):
    from scipy.optimize import linprog

    c = np.where(s == 0, 1 / np.sum(s == 0), -1 / np.sum(s == 1))
    return np.mean(t == 0) - linprog((1 - 2 * t) / len(t), [c, -c], [limit, limit], bounds=(0, 1)).fun


@fake("best_representation")
def one_prototype(X, t, s, rng):
    return X[:1], [-1.0], 1.0


@fake("best_representation")
def lfr_as_it_stands(X, t, s, rng):
    mu = np.array([X[t == k % 2][20 * k : 20 * k + 20].mean(axis=0) for k in range(4)])
    return *fit_lfr(X[:600], t[:600], s[:600], mu, np.array([-1.0, 1, -1, 1]), 0.2, (0.01, 1.0, 3.0)), 0.2


@fake("fit_lfr")
def collapses(X, t, s, mu, w, beta, lambdas):
    return np.tile(X.mean(axis=0), (len(mu), 1)), np.full(len(w), np.log(t.mean() / (1 - t.mean())))


@fake("fit_lfr")
def only_weights_under_parity(X, t, s, mu, w, beta, lambdas):
    return (prototypes_never_move if lambdas[2] else fit_lfr)(X, t, s, mu, w, beta, lambdas)


@fake("trade_off")
def majority_class(train, validation, mu, w, beta, settings):
    majority = train[1].mean() >= 0.5
    centre = np.tile(train[0].mean(axis=0), (len(mu), 1))
    return [(centre, np.full(len(w), 0.02 * majority - 0.01), np.mean(validation[1] == majority), 0.0)] * len(
        settings
    )


@fake("memberships")
def uniform_memberships(X, mu, beta):
    return np.full((len(X), len(mu)), 1 / len(mu))


harmless("error_gaps", "y == t -> y != t", "The gap in errors is the gap in accuracy.")
harmless("fit_logistic", "np.zeros -> np.ones", "Any start will do.")
