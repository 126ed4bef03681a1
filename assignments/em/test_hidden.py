"""Checks against the reference, on seeded inputs.

Rounding can change a label only if two distances agree to about 1e-13. A run of these checks compares
some 1e4 pairs of continuous distances, so the false-alarm rate is near 1e-9. Deliberate ties are between
whole numbers, and either side is accepted. Each test of frequencies adds at most another 1e-9.
"""

from functools import cache
from itertools import combinations, permutations, product

import numpy as np
from em_challenge import excess_loss
from em_forms import different_points, model_and_line, valid_model
from em_odds import count_sets, expect_odds
from em_tools import adjusted_rand_index, load_penguins

from autograder.checkkit import (
    array,
    at_least,
    close,
    equal,
    integers,
    keeps_arguments,
    parts,
    require,
    same_steps,
)

PARTS = "weights", "means", "covariances"


def rotation(rng, d):
    return np.linalg.qr(rng.normal(size=(d, d)))[0]


def covariance(rng, d):
    Q = rotation(rng, d)
    S = Q * rng.uniform(0.4, 4, d) @ Q.T
    return (S + S.T) / 2


def mixture(rng, K, d):
    """Off-centre, overlapping components of unequal weights and shapes."""
    weights = rng.permutation(np.cumsum(rng.uniform(0.5, 1.5, K)))
    covariances = np.array([covariance(rng, d) for _ in range(K)])
    return weights / weights.sum(), rng.normal(3, 1.2, size=(K, d)), covariances


def points(rng, n, d):
    return rng.normal(3, 2, size=(n, d))


def uneven_labels(rng, K):
    """Each class occurs, the last only once, and the first row is not of class 0."""
    return np.append(1, rng.permutation(np.repeat(np.arange(K), [*range(4, 2 * K + 2, 2), 1])))


def same_model(model, expected, rtol=1e-6):
    for got, right, name in zip(parts(model, *PARTS), expected, PARTS):
        close(got, right, f"the {name}", rtol=rtol, atol=rtol / 100)


def test_steps__distances(student, reference, rng):
    """measures and assigns in any shape, with one point, centre or feature too"""
    for n, d, K in [(30, 5, 4), (4, 4, 4), (1, 3, 5), (6, 1, 2), (5, 2, 1)]:
        X, centres = points(rng, n, d), points(rng, K, d)
        distances = keeps_arguments(student.squared_distances, X, centres)
        close(distances, reference.squared_distances(X, centres), "the squared distances")
        equal(keeps_arguments(student.assign, X, centres), reference.assign(X, centres), "the labels")
    X, centres = 1e6 * points(rng, 20, 2), 1e6 * points(rng, 4, 2)
    equal(student.assign(X, centres), reference.assign(X, centres), "the labels")


def test_steps__ties(student, reference, rng):
    """picks a nearest centre on a grid of integers that is full of ties"""
    shift = rng.integers(-5, 6, 2)
    X = rng.permutation([[x, y] for x in range(5) for y in range(5)]) + shift
    centres = rng.permutation([[0, 0], [4, 0], [0, 4], [4, 4]]) + shift
    labels = integers(student.assign(X, centres), (25,), "the labels", below=4)
    distances = reference.squared_distances(X, centres)
    equal(distances[np.arange(25), labels], distances.min(axis=1), "the squared distance to each centre")
    for pair in [(X, centres + 0.25), (X + 0.25, centres)]:
        close(student.squared_distances(*pair), reference.squared_distances(*pair), "the squared distances")


def test_steps__refit(student, reference, rng):
    """refits unequal clusters, and leaves its arguments as they were"""
    for d, K in [(4, 3), (2, 2), (1, 4)]:
        labels = uneven_labels(rng, K)
        X, centres = points(rng, len(labels), d), points(rng, K, d)
        close(keeps_arguments(student.refit, X, labels, centres), reference.refit(X, labels, centres))


def test_steps__empty_and_integer(student, reference, rng):
    """keeps the centres of empty clusters, first and last, and does not round integer data"""
    labels = rng.permutation([1, 1, 3, 3, 3, 3, 3])
    X, centres = 2 * rng.integers(-20, 20, size=(7, 3)), rng.integers(1, 20, size=(5, 3))
    X[np.argmin(labels)] += 1  # so the mean of cluster 1 ends in a half
    close(student.refit(X, labels, centres), reference.refit(X, labels, centres))
    # A cluster that holds only row 0, which is all zeros, is not empty.
    X[0], labels[0] = 0, 2
    close(student.refit(X, labels, centres), reference.refit(X, labels, centres))


def test_kmeans__cost(student, reference, rng):
    """costs labels that are not the nearest, with an empty cluster"""
    for n, d, K in [(20, 3, 4), (4, 4, 4), (1, 1, 2)]:
        X, labels, centres = points(rng, n, d), rng.integers(1, K, n), points(rng, K, d)
        close(keeps_arguments(student.cost, X, labels, centres), reference.cost(X, labels, centres))


def slow_start(rng, n, d, K):
    """A long cloud, and centres bunched at one end that take many steps to spread."""
    X = rng.uniform(1, 2, size=(n, d))
    X[:, 0] = np.arange(n) + rng.uniform(0, 0.9, n)
    return rng.permutation(X), rng.permutation(X[:K])


def same_run(answer, expected):
    centres, labels = parts(answer, "centres", "labels")
    close(centres, expected[0], "the centres")
    equal(labels, expected[1], "the labels")


def test_kmeans__step_by_step(student, reference, rng):
    """agrees after 0, 1, 2 and 3 steps"""
    X, start = slow_start(rng, 40, 2, 3)
    runs = [parts(student.kmeans(X, start, t), "centres", "labels") for t in range(4)]
    same_steps(runs, [reference.kmeans(X, start, t) for t in range(4)], "(centres, labels) by max_steps")


def test_kmeans__to_the_end(student, reference, rng):
    """runs until no label changes, on small values, with an empty cluster, one cluster and integers"""
    X, start = slow_start(rng, 50, 3, 4)
    start = np.insert(start, 1, rng.uniform(500, 600, 3), axis=0)
    same_run(keeps_arguments(student.kmeans, X, start, 100), reference.kmeans(X, start, 100))
    for case in [(1e-5 * X, 1e-5 * start), (X, start[:1])]:
        same_run(student.kmeans(*case, 100), reference.kmeans(*case, 100))
    # In the first step two points change places, so the clusters keep their sizes.
    X, start = (
        np.repeat([[-4, 0], [4, 0], [-1, 2], [1, -2]], [3, 3, 1, 1], axis=0),
        np.array([[-1, -1], [1, 1]]),
    )
    same_run(student.kmeans(X, start, 100), reference.kmeans(X, start, 100))
    X = rng.permutation([[0], [1], [3], [20], [23]]) + rng.integers(1, 50)
    start = np.sort(X, axis=0)[:2]
    same_run(student.kmeans(X, start, 100), reference.kmeans(X, start, 100))


def seeding_odds(places, copies, sets, weigh, first):
    """The exact chance of each set of places, summed over the orders in which it can be drawn."""
    distances = np.sum((places[:, None] - places) ** 2, axis=2)

    def chance(order):
        total = first[order[0]] / first.sum()
        for drawn in range(1, len(order)):
            weights = weigh(distances[list(order[:drawn])].min(axis=0), copies)
            total *= weights[order[drawn]] / weights.sum()
        return total

    return [sum(map(chance, permutations(chosen))) for chosen in sets]


def same_odds(student, rng, places, copies, K, draws):
    """X holds each place that many times. Whole numbers keep every way of taking a distance exact."""
    places, copies = np.array(places) + rng.integers(-9, 10, len(places[0])), np.array(copies)
    X = rng.permutation(np.repeat(places, copies, axis=0))
    sets = list(combinations(range(len(places)), K))
    counts = count_sets(student.kmeans_plus_plus.repeat(draws, X, K, rng), places, sets)
    rules = {
        "right": (lambda d, n: n * d, copies),
        "uniform": (lambda d, n: n * (d > 0), copies),
        "unsquared": (lambda d, n: n * np.sqrt(d), copies),
        "farthest": (lambda d, n: n * (d == d.max()), copies),
        "distinct rows": (lambda d, n: d, np.ones(len(places))),
        "first row": (lambda d, n: n * d, (places == X[0]).all(axis=1)),
    }
    odds = {name: seeding_odds(places, copies, sets, *rule) for name, rule in rules.items()}
    expect_odds(counts, odds.pop("right"), odds, f"the possible sets of {K}")


def test_restarts__odds(student, rng):
    """draws one centre uniformly, and three by squared distance to the nearest"""
    same_odds(student, rng, [[0, 0], [1, 4], [9, 2]], [1, 1, 8], 1, 200)
    same_odds(student, rng, [[0, 0], [1, 0], [9, 1], [11, 4]], [1, 1, 1, 1], 3, 700)


def test_restarts__repeated_rows(student, rng):
    """draws each different row once when K is their number, and leaves X as it was"""
    places = rng.permutation(60).reshape(5, 12).astype(float)
    X = rng.permutation(np.repeat(places, [9, 1, 4, 1, 2], axis=0))
    draws = [keeps_arguments(student.kmeans_plus_plus, X, 5, rng) for _ in range(8)]
    count_sets(draws, places, [(0, 1, 2, 3, 4)])
    # Five tight groups, far apart. A right draw falls in a group that has a centre with odds under 1e-12.
    X = rng.permutation(np.add.outer(10**7 * np.arange(5), np.arange(2)).reshape(10, 1))
    starts = array(student.kmeans_plus_plus.repeat(40, X, 5, rng), (40, 5, 1), "the starts")
    require(
        all(len(np.unique(np.round(start / 10**7))) == 5 for start in starts),
        "With five tight groups far apart, some of your starts of five miss a group.",
        got="a group twice",
    )


def same_best(student, reference, X, starts, max_steps):
    centres, labels = parts(keeps_arguments(student.best_kmeans, X, starts, max_steps), "centres", "labels")
    _, K, d = starts.shape
    own = array(centres, (K, d), "the centres")[integers(labels, (len(X),), "the labels", below=K)]
    best_centres, best_labels = reference.best_kmeans(X, starts, max_steps)
    close(own, best_centres[best_labels], "the centre of each point")


def test_restarts__local_minima(student, reference, rng):
    """finds the one good start wherever it is listed"""
    blobs = np.repeat([[0, 0], [10, 0], [30, 0]], [5, 7, 6], axis=0)
    X = rng.permutation(blobs + rng.uniform(-1, 1, size=(18, 2)))
    # The good start begins at the highest cost. Each bad one puts two centres in a single blob.
    good = [[0, 20], [10, 20], [30, 20]]
    bad = [[[5, 0], [29.5, 0], [30.5, 0]], [[-0.5, 0], [0.5, 0], [18, 0]]]
    Q, shift = rotation(rng, 2), rng.normal(3, 2, 2)
    for place in range(3):
        same_best(student, reference, X @ Q + shift, np.insert(bad, place, good, axis=0) @ Q + shift, 100)


def test_restarts__any_starts(student, reference, rng):
    """handles random, single and integer starts at any scale, and passes max_steps on"""
    X = points(rng, 25, 3)
    same_best(student, reference, X, np.array([rng.permutation(X)[:4] for _ in range(5)]), 100)
    X, start = slow_start(rng, 30, 2, 3)
    same_best(student, reference, X, start[None], 2)
    # The better run leaves a cluster empty.
    X = rng.permutation([[0], [1], [10], [11], [100], [103], [107]])
    starts = np.array([[[5], [100], [103], [107]], [[0], [10], [100], [500]]])
    for scale, max_steps in [(1, 100), (1, 0), (1e6, 100)]:
        same_best(student, reference, scale * X, scale * starts, max_steps)
    # These runs end at the costs 66.7 and 65.3, but their plain distances sum to 13.3 and 18.7.
    X = rng.permutation([[0], [0], [0], [0], [7], [7], [17]])
    same_best(student, reference, X, np.array([[[0], [10]], [[2], [17]]]), 100)


def same_density(student, reference, X, mean, S):
    close(keeps_arguments(student.log_gaussian, X, mean, S), reference.log_gaussian(X, mean, S))


def test_density__correlated(student, reference, rng):
    """matches for correlated features in 2, 3 and 6 dimensions"""
    for n, d in [(7, 2), (3, 3), (4, 6)]:
        same_density(student, reference, points(rng, n, d), rng.normal(2, 1, d), covariance(rng, d))


def test_density__thin(student, reference, rng):
    """handles one point, and one feature"""
    for n, d in [(1, 4), (5, 1), (1, 1)]:
        same_density(student, reference, points(rng, n, d), rng.normal(2, 1, d), covariance(rng, d))


def test_density__extremes(student, reference, rng):
    """handles far points, and a determinant too small for a float"""
    X = points(rng, 4, 3) * [[1], [300], [1], [-80]]
    same_density(student, reference, X, rng.normal(2, 1, 3), covariance(rng, 3))
    # Even the square root of this determinant underflows.
    mean = 1e-2 * rng.normal(2, 1, 60)
    same_density(student, reference, rng.normal(mean, 1e-6, (2, 60)), mean, 1e-12 * covariance(rng, 60))
    # Features in very different units. A pseudo-inverse would drop the narrow one.
    spreads = rng.permutation([1e4, 1.0, 1e-5]) * rng.uniform(1, 2, 3)
    same_density(student, reference, spreads * points(rng, 4, 3), spreads, np.diag(spreads**2))


def test_e_step__log_joint(student, reference, rng):
    """gives the log joint in any shape"""
    for n, d, K in [(8, 3, 4), (3, 3, 3), (1, 2, 2), (4, 1, 1)]:
        X, model = points(rng, n, d), mixture(rng, K, d)
        close(keeps_arguments(student.log_joint, X, model), reference.log_joint(X, model))


def same_for_any_shape(function, right, rng):
    for n, d, K in [(12, 3, 4), (3, 3, 3), (1, 2, 2), (4, 1, 1)]:
        X, model = points(rng, n, d), mixture(rng, K, d)
        close(keeps_arguments(function, X, model), right(X, model))


def far_case(rng):
    """Near and far points. The components agree on the last feature, so even the far points are shared."""
    weights, means, covariances = mixture(rng, 3, 3)
    means[:, 2], covariances[:, 2], covariances[:, :, 2] = 3, [0, 0, 1], [0, 0, 1]
    X = points(rng, 6, 3)
    X[[1, 4], 2] = rng.uniform(60, 90), -rng.uniform(120, 150)
    return X, (weights, means, covariances)


def test_e_step__responsibilities(student, reference, rng):
    """gives the responsibilities in any shape"""
    same_for_any_shape(student.responsibilities, reference.responsibilities, rng)


def test_e_step__far_responsibilities(student, reference, rng):
    """shares far points among the components, beside near ones"""
    X, model = far_case(rng)
    close(student.responsibilities(X, model), reference.responsibilities(X, model))


def test_e_step__log_likelihood(student, reference, rng):
    """gives the log-likelihood in any shape"""
    same_for_any_shape(student.log_likelihood, reference.log_likelihood, rng)


def test_e_step__far_log_likelihood(student, reference, rng):
    """counts far points in the log-likelihood, beside near ones"""
    X, model = far_case(rng)
    close(student.log_likelihood(X, model), reference.log_likelihood(X, model))


def same_m_step(student, reference, X, R, floor):
    same_model(keeps_arguments(student.m_step, X, R, floor), reference.m_step(X, R, floor))


def test_m_step__soft(student, reference, rng):
    """fits soft responsibilities with no floor"""
    for n, d, K in [(15, 3, 2), (9, 2, 4)]:
        same_m_step(student, reference, points(rng, n, d), rng.dirichlet(np.arange(1, K + 1), n), 0.0)
    same_m_step(student, reference, points(rng, 9, 2) / 100, rng.dirichlet([2, 3], 9), 0.0)


def test_m_step__any_shape(student, reference, rng):
    """adds the floor when N = D = K, and with one feature or one component"""
    for n, d, K in [(4, 4, 4), (6, 1, 3), (5, 3, 1)]:
        R = rng.dirichlet(np.arange(2, K + 2), n)
        same_m_step(student, reference, points(rng, n, d), R, rng.uniform(0.1, 0.5))


def test_m_step__small_components(student, reference, rng):
    """handles a component that holds one point, and one that holds less than a point in all"""
    R = np.zeros((10, 3))
    R[1:, 1] = rng.uniform(0.01, 0.08, 9)
    R[1:, 0], R[0, 2] = 1 - R[1:, 1], 1
    same_m_step(student, reference, points(rng, 10, 3), rng.permutation(R), 1e-3)


def same_fit(student, reference, X, start, steps, floor):
    model, history = parts(keeps_arguments(student.fit_mixture, X, start, steps, floor), "model", "history")
    expected_model, expected_history = reference.fit_mixture(X, start, steps, floor)
    same_steps(history, expected_history, "the history")
    same_model(model, expected_model, rtol=1e-4)  # several steps magnify a harmless guard


def test_mixture__step_by_step(student, reference, rng):
    """agrees at each of six steps, and leaves the start as it was"""
    same_fit(student, reference, points(rng, 40, 2), mixture(rng, 3, 2), 6, 0.05)


def test_mixture__few_steps(student, reference, rng):
    """takes one step, and none"""
    for steps in (1, 0):
        same_fit(student, reference, points(rng, 15, 4), mixture(rng, 2, 4), steps, 0.2)


def test_mixture__outlier(student, reference, rng):
    """copes with a far point, and goes on after the log-likelihood has settled or dipped"""
    X, start = far_case(rng)
    same_fit(student, reference, np.vstack([X, points(rng, 14, 3)]), start, 2, 0.5)
    same_fit(student, reference, points(rng, 8, 2), mixture(rng, 1, 2), 4, 0.1)
    # A large floor makes the first step from a fitted model lower the log-likelihood.
    X = points(rng, 20, 2)
    same_fit(student, reference, X, reference.fit_mixture(X, mixture(rng, 2, 2), 2, 0.05)[0], 3, 6.0)


def test_gda__fit(student, reference, rng):
    """fits unequal classes in any order, one of a single point"""
    for d, K in [(3, 3), (2, 4), (1, 2)]:
        labels = uneven_labels(rng, K)
        X, floor = points(rng, len(labels), d) + labels[:, None], rng.uniform(0.01, 0.2)
        model = keeps_arguments(student.fit_gda, X, labels, K, floor)
        same_model(model, reference.fit_gda(X, labels, K, floor))


def test_gda__classify(student, reference, rng):
    """classifies near and far points among overlapping classes"""
    for d, K in [(2, 4), (3, 3)]:
        weights, means, covariances = mixture(rng, K, d)
        means += 6 * (np.arange(K) == 0)[:, None]  # class 0 stands apart, so no one label is right for all
        X = np.vstack([points(rng, 60, d), means, 200 * rng.normal(size=(8, d))])
        model = weights, means, covariances
        equal(keeps_arguments(student.classify, X, model), reference.classify(X, model))


@cache
def penguins():
    return load_penguins()


def disguised(rng, X):
    """Turned, scaled and moved, so that no answer can be looked up. k-means and EM move with the data."""
    return X @ rotation(rng, 4) * rng.uniform(0.5, 2) + rng.normal(3, 2, 4)


def as_good_a_fit(student, reference, X, starts, steps):
    """The mark is set by the handout's recipe on the same input, so following it always passes."""
    _, K, d = starts.shape
    model = valid_model(keeps_arguments(student.cluster, X, starts, steps, 1e-6), K, d)
    mark = reference.log_likelihood(X, reference.cluster(X, starts, steps, 1e-6)) / len(X) - 0.01
    at_least(reference.log_likelihood(X, model) / len(X), mark, "the log-likelihood per penguin")
    return model


def test_penguins__three_species(student, reference, rng):
    """finds the three species, from starts of which only one is good"""
    X, species = penguins()
    X, order = disguised(rng, X), rng.permutation(len(X))
    # The first and last starts split the Gentoos. The disguise cannot change that, so no seed can.
    starts = X[[[0, 151, 152], [100, 200, 330], [5, 170, 171]]]
    model = as_good_a_fit(student, reference, X[order], starts, 20)
    agreement = adjusted_rand_index(species, reference.classify(X, model))
    at_least(agreement, 0.9, "the adjusted Rand index against the species")


def test_penguins__two_alike(student, reference, rng):
    """fits samples of the penguins, with many steps of EM and with none"""
    X, species = penguins()
    X = disguised(rng, rng.permutation(X[species < 2])[:120])
    as_good_a_fit(student, reference, X, X[:4].reshape(2, 2, 4), 10)
    # k-means must run to its end even when EM takes no step. All three centres start among the Adélies.
    X = disguised(rng, penguins()[0][::4])
    as_good_a_fit(student, reference, rng.permutation(X), X[None, :3], 0)
    # From these starts, k-means and then EM each need well over ten steps.
    X = disguised(rng, penguins()[0][::2])
    as_good_a_fit(student, reference, X, X[None, [105, 14, 8]], 0)
    as_good_a_fit(student, reference, X, X[None, [39, 13, 93]], 30)


def lowest_cost(X):
    """Tries every way of splitting X in two."""
    splits = [np.array([False, *rest]) for rest in product([False, True], repeat=len(X) - 1) if any(rest)]
    return min(sum(len(part) * part.var(axis=0).sum() for part in (X[side], X[~side])) for side in splits)


def test_trap__any_ratio(student, reference, rng):
    """k-means ends more than `ratio` times above the lowest cost"""
    for ratio in [2.0, rng.uniform(20, 200), 10_000.0]:
        X = different_points(student.kmeans_trap(ratio), 3, 8)
        centres, labels = reference.kmeans(X, X[:2], 200)
        reached, best = reference.cost(X, labels, centres), lowest_cost(X)
        require(
            reached > ratio * best,
            f"k-means ends at a cost of {reached:.6g}, and the lowest is {best:.6g}.",
            got="stuck, but not badly" if reached > 1.001 * best else "not stuck",
        )


def test_emptied__after_some_step(student, reference):
    """a cluster loses all of its points"""
    X = different_points(student.emptied_cluster(), 4, 12)
    centres, labels = reference.kmeans(X, X[:3], 0)
    sizes = [np.bincount(labels, minlength=3)]
    require(sizes[0].all(), "The first three points are too close together to tell apart.")
    for _ in range(100):
        previous = labels
        centres, labels = reference.kmeans(X, centres, 1)
        sizes.append(np.bincount(labels, minlength=3))
        if np.array_equal(labels, previous):
            break
    require(
        np.min(sizes) == 0,
        f"No cluster is ever empty. Step by step, the sizes are {np.array(sizes).tolist()}.",
        got="never empty",
    )


def test_borders__every_size(student, reference):
    """neighbouring points get different labels, for each K from 2 to 6"""
    for K in range(2, 7):
        model, X = model_and_line(student.many_borders(K), K)
        scores = reference.log_joint(X, model)
        second, best = np.sort(scores, axis=1)[:, -2:].T
        require((best - second >= 1e-6).all(), "At one of your points, two components tie.", got="a tie")
        labels = scores.argmax(axis=1)
        require(np.diff(labels).all(), f"The labels of your points are {labels.tolist()}.", got="a repeat")


def test_challenge__fresh_mixtures(student, reference, rng):
    """gives new points a high likelihood, on five fresh mixtures"""
    return excess_loss(student.best_mixture, reference.log_likelihood, rng)
