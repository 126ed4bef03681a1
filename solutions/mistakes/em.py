"""Known mistakes in the em assignment, and answers that learn nothing."""

import numpy as np

from autograder.course import alternative, fake, harmless, mistake
from solutions.em import (
    assign,
    best_kmeans,
    classify,
    cluster,
    cost,
    fit_gda,
    fit_mixture,
    kmeans,
    kmeans_plus_plus,
    log_gaussian,
    log_joint,
    log_likelihood,
    m_step,
    refit,
    responsibilities,
    squared_distances,
)


def draw_centres(X, K, rng, weigh, first=None):
    """k-means++, with `weigh` turning the (N, drawn) squared distances into each row's odds."""
    chosen = [rng.integers(len(X)) if first is None else first]
    while len(chosen) < K:
        odds = weigh(squared_distances(X, X[chosen]))
        chosen.append(rng.choice(len(X), p=odds / odds.sum()))
    return X[chosen]


def run_em(X, model, steps, step):
    """The EM loop, with `step` turning one model into the next."""
    history = [log_likelihood(X, model)]
    for _ in range(steps):
        model = step(model)
        history.append(log_likelihood(X, model))
    return model, history


@mistake("squared_distances", "You return the distances themselves. Leave them squared.")
def distances_not_squared(X, centres):
    return np.sqrt(squared_distances(X, centres))


@mistake("squared_distances", "You sum the differences and then square. Square each feature's first.")
def square_of_the_sum(X, centres):
    return np.sum(X[:, None] - centres, axis=2) ** 2


@mistake(
    "squared_distances", "With integer points, you round the centres to integers. They may be fractions."
)
def centres_cast_to_the_points(X, centres):
    return squared_distances(X, centres.astype(X.dtype))


@mistake("assign", "You find the nearest point to each centre. Each point needs its nearest centre.")
def nearest_point_to_each_centre(X, centres):
    return squared_distances(X, centres).argmin(axis=0)


@mistake("assign", "You add up absolute differences. Nearest means by Euclidean distance.")
def manhattan(X, centres):
    return np.abs(X[:, None] - centres).sum(axis=2).argmin(axis=1)


@mistake("assign", "Your clusters are numbered from 1. They are numbered from 0, like the rows of centres.")
def labels_from_one(X, centres):
    return assign(X, centres) + 1


@mistake("refit", "An empty cluster gives NaN, the mean of no points. It should keep its old centre.")
def empty_cluster_is_nan(X, labels, centres):
    return refit(X, labels, np.full(centres.shape, np.nan))


@mistake("refit", "An empty cluster jumps to the origin. It should keep its old centre.")
def empty_cluster_is_zero(X, labels, centres):
    return refit(X, labels, np.zeros(centres.shape))


@mistake("refit", "Integer centres stay integers, so your means are cut short. The new array holds floats.")
def integer_centres(X, labels, centres):
    return refit(X, labels, centres).astype(centres.dtype)


@mistake("refit", "You write into the caller's centres. A second name for an array is not a copy of it.")
def aliased_centres(X, labels, centres):
    moved = np.asarray(centres, dtype=float)
    moved[:] = refit(X, labels, centres)
    return moved


@mistake("refit", "You average a cluster's features together. Average over its points, feature by feature.")
def mean_of_all_entries(X, labels, centres):
    moved = np.array(centres, dtype=float)
    for k in np.unique(labels):
        moved[k] = X[labels == k].mean()
    return moved


@mistake("refit", "You take a cluster for empty when it holds only row 0, or only zeros. Count its points.")
def zeros_are_empty(X, labels, centres):
    kept = np.array([X[labels == k].any() for k in labels])
    return refit(X[kept], labels[kept], centres)


@mistake("cost", "You add up the distances. The cost adds up their squares.")
def unsquared_cost(X, labels, centres):
    return np.linalg.norm(X - centres[labels], axis=1).sum()


@mistake("cost", "Your cost is the average over the points. This course defines it as their sum.")
def mean_cost(X, labels, centres):
    return cost(X, labels, centres) / len(X)


@mistake("cost", "You measure to the nearest centre. Measure to the one that the point's label names.")
def ignores_the_labels(X, labels, centres):
    return cost(X, assign(X, centres), centres)


@mistake("kmeans", "Your labels are from before the last refit. Assign again to the centres you return.")
def stale_labels(X, centres, max_steps):
    return kmeans(X, centres, max_steps)[0], kmeans(X, centres, max(max_steps - 1, 0))[1]


@mistake("kmeans", "You stop after one step. Are the old and new values that you compare the same array?")
def compares_with_an_alias(X, centres, max_steps):
    return kmeans(X, centres, min(max_steps, 1))


@mistake("kmeans", "You run to the end whatever max_steps is. It limits the number of refits.")
def ignores_max_steps(X, centres, max_steps):
    return kmeans(X, centres, 1000)


@mistake("kmeans", "You take one step too many: max_steps counts the refits.")
def one_refit_too_many(X, centres, max_steps):
    return kmeans(X, centres, max_steps + 1)


@mistake("kmeans", "You stop when the centres move little. Go on until no label changes.")
def stops_at_small_moves(X, centres, max_steps):
    for _ in range(max_steps):
        old, centres = centres, refit(X, assign(X, centres), centres)
        if np.linalg.norm(old - centres) < 1e-4:
            break
    return centres, assign(X, centres)


@mistake("kmeans", "You stop at once if every point starts in cluster 0. Its centre must still be refitted.")
def old_labels_start_at_zero(X, centres, max_steps):
    return kmeans(X, centres, max_steps if assign(X, centres).any() else 0)


@mistake("kmeans_plus_plus", "Your odds follow the distance. They should follow its square.")
def odds_by_distance(X, K, rng):
    return draw_centres(X, K, rng, lambda d: np.sqrt(d.min(axis=1)))


@mistake("kmeans_plus_plus", "You always take the farthest point. Draw at random, with far points favoured.")
def always_the_farthest(X, K, rng):
    return draw_centres(X, K, rng, lambda d: d.min(axis=1) == d.min(axis=1).max())


@mistake("kmeans_plus_plus", "You draw the rows with equal odds. After the first, far points are favoured.")
def uniform_rows(X, K, rng):
    return X[rng.choice(len(X), K, replace=False)]


@mistake("kmeans_plus_plus", "You always begin with the first row. The first centre is a uniform draw.")
def begins_with_the_first_row(X, K, rng):
    return draw_centres(X, K, rng, lambda d: d.min(axis=1), first=0)


@mistake("kmeans_plus_plus", "Earlier centres come up again. Measure to the nearest of all drawn so far.")
def distance_to_the_latest(X, K, rng):
    return draw_centres(X, K, rng, lambda d: d[:, -1])


@mistake("kmeans_plus_plus", "You count a repeated row once. Each copy has its own chance.")
def drops_repeated_rows(X, K, rng):
    return draw_centres(np.unique(X, axis=0), K, rng, lambda distances: distances.min(axis=1))


@mistake("best_kmeans", "You compare the starts before running them. Compare the costs at which they end.")
def compares_the_starts(X, starts, max_steps):
    return kmeans(X, min(starts, key=lambda start: cost(X, assign(X, start), start)), max_steps)


@mistake("best_kmeans", "You return the last run. Keep the one with the lowest cost.")
def keeps_the_last_run(X, starts, max_steps):
    return best_kmeans(X, starts[-1:], max_steps)


@mistake("best_kmeans", "With integer starts, your centres are cut to integers. Keep them as floats.")
def best_centres_truncated(X, starts, max_steps):
    centres, labels = best_kmeans(X, starts, max_steps)
    return centres.astype(starts.dtype), labels


@mistake("best_kmeans", "You compare the runs by their plain distances. The cost sums the squares.")
def compares_plain_distances(X, starts, max_steps):
    runs = [kmeans(X, start, max_steps) for start in starts]
    return min(runs, key=lambda run: np.linalg.norm(X - run[0][run[1]], axis=1).sum())


@mistake("log_gaussian", "The log determinant is missing. Without it, wide Gaussians are not penalised.")
def no_log_determinant(X, mean, covariance):
    return log_gaussian(X, mean, covariance) + np.linalg.slogdet(covariance)[1] / 2


@mistake("log_gaussian", "Your log determinant is half its size: the Cholesky factor is a square root.")
def determinant_of_the_factor(X, mean, covariance):
    return log_gaussian(X, mean, covariance) + np.linalg.slogdet(covariance)[1] / 4


@mistake("log_gaussian", "Your constant is right only in two dimensions. It grows with D.")
def dimension_fixed_at_two(X, mean, covariance):
    return log_gaussian(X, mean, covariance) + (len(mean) - 2) * np.log(2 * np.pi) / 2


@mistake("log_gaussian", "You use only the diagonal of the covariance. The features may be correlated.")
def diagonal_only(X, mean, covariance):
    return log_gaussian(X, mean, np.diag(np.diag(covariance)))


@mistake("log_gaussian", "Your quadratic form uses the covariance itself. It needs the inverse.")
def covariance_not_inverted(X, mean, covariance):
    return log_gaussian(X, mean, np.linalg.inv(covariance)) - np.linalg.slogdet(covariance)[1]


@mistake("log_gaussian", "You take the log of a density that has underflowed to 0. Stay in logs throughout.")
def log_of_the_density(X, mean, covariance):
    squares = np.sum((X - mean) @ np.linalg.inv(covariance) * (X - mean), axis=1)
    return np.log(np.exp(-squares / 2) / np.sqrt((2 * np.pi) ** len(mean) * np.linalg.det(covariance)))


@mistake("log_gaussian", "Your determinant underflows to 0. Find its log without forming it.")
def log_of_the_determinant(X, mean, covariance):
    lost = np.linalg.slogdet(covariance)[1] - np.log(np.linalg.det(covariance))
    return log_gaussian(X, mean, covariance) + lost / 2


@mistake("log_joint", "The weights are missing. A component's share depends on its weight too.")
def no_weights(X, model):
    return log_joint(X, model) - np.log(model[0])


@mistake("log_joint", "You add each weight to a log density. Add the log of the weight.")
def weights_not_logged(X, model):
    return log_joint(X, model) - np.log(model[0]) + model[0]


@mistake("responsibilities", "Your columns sum to 1. Each point is shared out, so the rows should.")
def normalises_the_columns(X, model):
    A = log_joint(X, model)
    return np.exp(A - np.logaddexp.reduce(A, axis=0))


@mistake("responsibilities", "A far point underflows to 0/0. Shift each row by its own largest log first.")
def responsibilities_underflow(X, model):
    joint = np.exp(log_joint(X, model))
    return joint / joint.sum(axis=1, keepdims=True)


@mistake("responsibilities", "A tiny constant hides the underflow, and far rows sum to 0. Work in logs.")
def underflow_hidden(X, model):
    joint = np.exp(log_joint(X, model))
    return joint / (joint.sum(axis=1, keepdims=True) + 1e-300)


@mistake("log_likelihood", "Only the last point counts. Add up the terms of all the points.")
def only_the_last_point(X, model):
    return log_likelihood(X[-1:], model)


@mistake("log_likelihood", "You get 0, as if from rows already normalised. Use the log joint instead.")
def likelihood_after_normalising(X, model):
    return np.log(responsibilities(X, model).sum(axis=1)).sum()


@mistake("log_likelihood", "Your result is the average over the points. This course defines it as their sum.")
def mean_log_likelihood(X, model):
    return log_likelihood(X, model) / len(X)


@mistake("log_likelihood", "You add the components' logs. Add their weighted densities, inside the log.")
def sum_of_logs(X, model):
    return log_joint(X, model).sum()


@mistake("log_likelihood", "A far point's density underflows to 0. Use the log-sum-exp, row by row.")
def likelihood_underflows(X, model):
    return np.log(np.exp(log_joint(X, model)).sum(axis=1)).sum()


@mistake("m_step", "You divide each covariance by N. Divide by the component's own total responsibility.")
def covariance_over_n(X, R, floor):
    weights, means, covariances = m_step(X, R, 0.0)
    return weights, means, weights[:, None, None] * covariances + floor * np.eye(X.shape[1])


@mistake("m_step", "Your weights sum to N. They are shares of the points, and sum to 1.")
def counts_for_weights(X, R, floor):
    return R.sum(axis=0), *m_step(X, R, floor)[1:]


@mistake("m_step", "The floor is missing. Add it to the diagonal of each covariance.")
def no_floor(X, R, floor):
    return m_step(X, R, 0.0)


@mistake("m_step", "You add the floor to every entry of a covariance. It goes on the diagonal only.")
def floor_everywhere(X, R, floor):
    weights, means, covariances = m_step(X, R, 0.0)
    return weights, means, covariances + floor


@mistake("m_step", "You add the floor before dividing by the total responsibility. Add it last.")
def floor_before_dividing(X, R, floor):
    return m_step(X, R, floor / R.sum(axis=0)[:, None, None])


@mistake("m_step", "Your covariances are diagonal. Keep the whole outer product, with its correlations.")
def diagonal_covariances(X, R, floor):
    weights, means, covariances = m_step(X, R, floor)
    return weights, means, covariances * np.eye(X.shape[1])


@mistake("m_step", "Both factors of your outer product carry the responsibility. It should count once.")
def responsibility_squared(X, R, floor):
    weights, means, _ = m_step(X, R, floor)
    scaled = [r[:, None] * (X - mean) / np.sqrt(r.sum()) for r, mean in zip(R.T, means)]
    return weights, means, [A.T @ A + floor * np.eye(X.shape[1]) for A in scaled]


@mistake("m_step", "You add a floor of your own when the floor is 0. Add only the one that you are given.")
def default_floor(X, R, floor):
    return m_step(X, R, floor or 1e-6)


@mistake("fit_mixture", "Your history lags a step behind. Record the likelihood of the new model.")
def stale_likelihood(X, model, steps, floor):
    model, history = fit_mixture(X, model, steps, floor)
    return model, [history[0], *history[:-1]]


@mistake("fit_mixture", "Your history leaves out the start. Its first entry comes before any step.")
def history_without_the_start(X, model, steps, floor):
    model, history = fit_mixture(X, model, steps, floor)
    return model, history[1:]


@mistake("fit_mixture", "Your history leaves out the last model. It has one more entry than there are steps.")
def history_without_the_end(X, model, steps, floor):
    model, history = fit_mixture(X, model, steps, floor)
    return model, history[:-1]


@mistake("fit_mixture", "Your covariances are taken about the old means. The M-step uses the new ones.")
def covariance_about_the_old_mean(X, model, steps, floor):
    def step(old):
        weights, means, covariances = m_step(X, responsibilities(X, old), floor)
        moves = means - old[1]
        return weights, means, covariances + moves[:, :, None] * moves[:, None]

    return run_em(X, model, steps, step)


@mistake("fit_mixture", "Nothing moves after the first step. Each E-step must use the latest model.")
def stale_responsibilities(X, model, steps, floor):
    return run_em(X, model, steps, lambda _: m_step(X, responsibilities(X, model), floor))


@mistake("fit_mixture", "You stop updating once the log-likelihood falls. With a floor it may, so go on.")
def stops_at_a_dip(X, model, steps, floor):
    history = [log_likelihood(X, model)]
    for _ in range(steps):
        if len(history) == 1 or history[-1] >= history[-2]:
            model = m_step(X, responsibilities(X, model), floor)
        history.append(log_likelihood(X, model))
    return model, history


@mistake("fit_gda", "Your classes have equal weights. A class's weight is its share of the points.")
def equal_priors(X, labels, K, floor):
    return np.ones(K) / K, *fit_gda(X, labels, K, floor)[1:]


@mistake("fit_gda", "Your classes share one covariance. Here each class has its own.")
def pooled_covariance(X, labels, K, floor):
    weights, means, covariances = fit_gda(X, labels, K, floor)
    return weights, means, [np.average(covariances, axis=0, weights=weights)] * K


@mistake("fit_gda", "You divide a class's covariance by its size minus 1. The M-step divides by its size.")
def sample_covariance(X, labels, K, floor):
    weights, means, covariances = fit_gda(X, labels, K, 0.0)
    sizes = np.bincount(labels)[:, None, None]
    return weights, means, covariances * sizes / (sizes - 1) + floor * np.eye(X.shape[1])


@mistake("classify", "You pick the highest density. The weights count too, as the classes' priors.")
def ignores_the_priors(X, model):
    return classify(X, (np.ones(len(model[0])) / len(model[0]), *model[1:]))


@mistake("classify", "You pick the nearest mean. The weights and covariances count too.")
def nearest_mean(X, model):
    return np.linalg.norm(X[:, None] - model[1], axis=2).argmin(axis=1)


@mistake("classify", "Far points all go to class 0, as their densities underflow. Compare the logs.")
def compares_densities(X, model):
    return np.exp(log_joint(X, model)).argmax(axis=1)


@mistake("cluster", "You return the mixture that k-means gives. That is only the start for EM.")
def stops_after_kmeans(X, starts, steps, floor):
    return cluster(X, starts, 0, floor)


@mistake("cluster", "You use only the first start, which may end in a poor local minimum. Try them all.")
def only_the_first_start(X, starts, steps, floor):
    return cluster(X, starts[:1], steps, floor)


@mistake("cluster", "You limit k-means to `steps` steps. That number is for EM: run k-means to its end.")
def steps_limit_kmeans(X, starts, steps, floor):
    centres, labels = best_kmeans(X, starts, steps)
    return fit_mixture(X, fit_gda(X, labels, len(centres), floor), steps, floor)[0]


@mistake("cluster", "You stop k-means after ten steps. Let it run until no label changes.")
def ten_steps_of_kmeans(X, starts, steps, floor):
    centres, labels = best_kmeans(X, starts, 10)
    return fit_mixture(X, fit_gda(X, labels, len(centres), floor), steps, floor)[0]


@mistake("cluster", "You take at most ten steps of EM. Take as many as `steps` says.")
def ten_steps_of_em(X, starts, steps, floor):
    return cluster(X, starts, min(steps, 10), floor)


@mistake("log_gaussian", "A pseudo-inverse drops directions of very small variance. Here they all count.")
def pseudo_inverse(X, mean, covariance):
    squares = np.sum((X - mean) @ np.linalg.pinv(covariance) * (X - mean), axis=1)
    return log_gaussian(mean[None], mean, covariance) - squares / 2


@mistake("kmeans_plus_plus", "From the fourth centre on, you forget some earlier ones. Measure to them all.")
def first_and_latest_only(X, K, rng):
    return draw_centres(X, K, rng, lambda d: d[:, [0, -1]].min(axis=1) * (d.min(axis=1) > 0))


@mistake("kmeans_trap", "k-means does stick on your points, but the ratio of the costs must grow as asked.")
def one_fixed_trap(ratio):
    return [[0, 0], [0, 1], [30, 0], [30, 1]]


@mistake("kmeans_trap", "k-means finds the best clusters of your points. It starts from the first two rows.")
def a_good_start(ratio):
    return [[0, 0], [ratio, 0], [0, 1], [ratio, 1]]


@alternative("kmeans_trap")
def three_upright_pairs(ratio):
    return [[x, y] for x in (0, 1, -ratio - 9) for y in (1, -1)]


@mistake("emptied_cluster", "Every cluster keeps a point. Both neighbours must move in on the one between.")
def one_neighbour_too_far():
    return [[x, 0] for x in (8, 10, 30, 19, 25, 26)]


@alternative("emptied_cluster")
def emptied_in_the_plane():
    return [[0, 0], [-2, 1], [20, 3], [9, 0], [10.5, 1], [11, 0], [11, -1], [11.5, 0]]


@mistake("many_borders", "Two neighbouring points share a label. Work out where each component wins.")
def points_evenly_spaced(K):
    model = np.full(K, 1 / K), np.zeros((K, 1)), np.arange(1.0, K + 1)[:, None, None] ** 2
    return model, 0.9 * np.arange(1.0 - K, K)[:, None]


@mistake("many_borders", "Two components tie at one of your points. Equal components have no border.")
def equal_components(K):
    return (np.full(K, 1 / K), np.zeros((K, 1)), np.ones((K, 1, 1))), np.arange(2.0 * K - 1)[:, None]


@alternative("many_borders")
def widths_that_count_down(K):
    # Of all Gaussians about one mean, the highest at a distance d is the one with standard deviation d.
    widths = np.arange(K, 0, -1)
    model = [1 / K] * K, [[7]] * K, [[[width**2]] for width in widths]
    return model, [[7 + x] for x in range(-K, K + 1) if x not in (-1, 0)]


@fake("best_mixture")
def the_recipe_as_it_stands(X, rng):
    return cluster(X, np.array([kmeans_plus_plus(X, 4, rng)]), 10, 1e-6)


@fake("best_mixture")
def one_gaussian(X, rng):
    return m_step(X, np.ones((len(X), 1)), 1e-6)


@fake("refit")
def centres_unmoved(X, labels, centres):
    return centres


@fake("kmeans")
def never_refits(X, centres, max_steps):
    return centres, assign(X, centres)


@fake("kmeans_plus_plus")
def first_rows(X, K, rng):
    return X[:K]


@fake("responsibilities")
def equal_shares(X, model):
    return np.ones((len(X), len(model[0]))) / len(model[0])


@fake("fit_mixture")
def never_steps(X, model, steps, floor):
    return model, [log_likelihood(X, model)] * (steps + 1)


@fake("classify")
def majority_class(X, model):
    return np.full(len(X), np.argmax(model[0]))


@fake("cluster")
def copies_of_one_gaussian(X, starts, steps, floor):
    return m_step(X, np.ones((len(X), starts.shape[1])) / starts.shape[1], floor)


harmless("cluster", "100 -> 101", "The cap on steps is never reached.")
