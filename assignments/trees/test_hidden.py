"""Checks on seeded inputs.

A tree is never compared with the reference's. It is certified node by node, against gains worked out here
by brute force, so every tie-break, threshold and order of growth passes. A failure's `got` is the kind of
fault, which those choices leave alone.

An honest search may call information_gain for every row and feature of every node, perhaps through a
stand-in. No check asks for more than about 3,000 such calls.
"""

import itertools
import math
from collections import Counter
from functools import cache

import numpy as np
from trees_tools import (
    challenge_accuracy,
    expect_fresh_samples,
    features_used,
    is_leaf,
    load_spambase,
    make_folds,
    nodes,
    read_binary,
    read_ensemble,
    read_sample,
    read_split,
    read_tree,
    read_votes,
)

from autograder.checkkit import array, close, equal, frequencies, integers, keeps_arguments, parts, require

TIE = 1e-5  # bits; closer gains count as tied
GUARDED = 1e-5  # bits; room for a guard such as + 1e-8 in the logarithm of each class


def labels(rng, n, classes):
    """Unequal classes, each present, with gaps between their numbers."""
    names = rng.choice(np.arange(1, 12), classes, replace=False)
    others = rng.choice(names, n - classes, p=rng.dirichlet(np.full(classes, 6.0)))
    return rng.permutation(np.concatenate([names, others]))


def points(rng, n, d, classes, decimals=6):
    """Off-centre features that tell a little about the labels. With few decimals, values repeat."""
    y = labels(rng, n, classes)
    return (rng.normal(0, 0.7, (12, d))[y] + rng.normal(-1, 1, (n, d))).round(decimals), y


def left_over(left, y):
    """H(y | side) for each mask along the last axis of `left`, or infinity where a side is empty."""
    is_class = (y[:, None] == np.unique(y)).astype(float)
    counts = left @ is_class
    sides = np.stack([counts, is_class.sum(axis=0) - counts])
    sizes = sides.sum(axis=-1)
    bits = sizes * np.log2(np.maximum(sizes, 1)) - np.sum(sides * np.log2(np.maximum(sides, 1)), axis=-1)
    return np.where(sizes.all(axis=0), bits.sum(axis=0) / len(y), np.inf)


def every_split(X, y):
    """Entry (j, i) is the entropy left by the test x_j <= X[i, j]."""
    return left_over(X.T[:, None, :] <= X.T[:, :, None], y)


def certify_split(split, X, y, features, n_features, where):
    """The split is the best of some n_features of `features`. Returns the rows that go left."""
    feature, threshold = split
    require(feature in features, f"{where} uses feature {feature}, which was not offered.", "not offered")
    left = X[:, feature] <= threshold
    require(left.any() and not left.all(), f"{where} has no rows on one side.", "not a best split")
    scores = every_split(X, y)
    own = scores[feature, np.where(left, X[:, feature], -np.inf).argmax()]
    best = scores.min(axis=1)
    shortfall = own - min(best[feature], np.sort(best[features])[-n_features])
    require(shortfall <= TIE, f"{where} gains {shortfall:.3g} bits less than it could.", "not a best split")
    return left


def certify(tree, X, y, max_depth, n_features=None, path=()):
    """Some choice of ties, and of n_features features at each node, grows this tree from these rows."""
    D = X.shape[1]
    where = f"The node at {', '.join(path)}" if path else "The root"
    counts = np.bincount(y)
    pure, deepest = counts.max() == len(y), len(path) == max_depth
    if is_leaf(tree):
        stuck = not (pure or deepest) and np.sum(np.ptp(X, axis=0) == 0) >= (n_features or D)
        require(pure or deepest or stuck, f"{where} is a leaf, but should be split.", "stops early")
        commonest = np.sum(y == tree["label"]) == counts.max()
        require(commonest, f"{where} does not hold the commonest label of its rows.", "wrong label")
        return
    require(not deepest, f"{where} is split, although its depth is max_depth.", "too deep")
    require(not pure, f"{where} is split, although its labels are all the same.", "splits a pure node")
    split = tree["feature"], tree["threshold"]
    left = certify_split(split, X, y, list(range(D)), n_features or D, where)
    for side, rows in [("left", left), ("right", ~left)]:
        certify(tree[side], X[rows], y[rows], max_depth, n_features, (*path, side))


def certify_ensemble(answer, X, y, n_trees, max_depth, n_features=None):
    trees, samples = read_ensemble(answer, n_trees, *X.shape)
    expect_fresh_samples(samples)
    for b, (tree, rows) in enumerate(zip(trees, samples)):
        try:
            certify(tree, X[rows], y[rows], max_depth, n_features)
        except AssertionError as fault:
            # Which fault comes first depends on the draw, so they all count as one kind.
            require(False, f"Tree {b} is not right for its sample. {fault}", "wrong tree")
    return trees, samples


def as_often_as(outcomes, probabilities, what):
    """A test of frequencies, whose failure does not depend on the draws."""
    seen = Counter(outcomes)
    try:
        frequencies([seen[outcome] for outcome in probabilities], list(probabilities.values()), what)
    except AssertionError as fault:
        require(False, str(fault), what)


@cache
def spambase():
    return load_spambase()[:2]


def disguised_emails(rng, n, d):
    """n emails, 40% of them spam, with d of the 16 features that are least often 0, moved and rescaled."""
    X, y = spambase()
    spam = 2 * n // 5
    rows = [rng.choice(np.flatnonzero(y == c), size, replace=False) for c, size in [(1, spam), (0, n - spam)]]
    rows = rng.permutation(np.concatenate(rows))
    features = rng.choice(np.argsort(np.count_nonzero(X, axis=0), kind="stable")[-16:], d, replace=False)
    return X[np.ix_(rows, features)] * rng.uniform(0.5, 2, d) + rng.normal(size=d), y[rows]


def test_entropy__two_classes(student, reference, rng):
    """matches on labels of 0 and 1"""
    for n in (7, 41, 301):
        y = (rng.permutation(n) < rng.integers(1, n)).astype(int)
        close(keeps_arguments(student.entropy, y), reference.entropy(y), atol=GUARDED)


def test_entropy__many_classes(student, reference, rng):
    """matches on many classes, with gaps between their numbers"""
    for n, classes in [(23, 3), (60, 7), (9, 9)]:
        y = labels(rng, n, classes)
        close(student.entropy(y), reference.entropy(y), atol=GUARDED)


def test_entropy__extremes(student, reference, rng):
    """handles a rare class, one class, one label and none"""
    rare = np.repeat([0, 2], [rng.integers(500, 900), 1])
    for y in (rare, np.full(5, 4), np.array([0]), np.array([], dtype=int)):
        close(student.entropy(y), reference.entropy(y), atol=GUARDED)


def attributes(rng):
    """Many values, some negative; a test's answers; a constant; a value for each row; and many classes."""
    many = labels(rng, 41, 4) - 6, labels(rng, 41, 3)
    test = rng.permutation(29) < 9, labels(rng, 29, 4)
    constant, distinct = (np.full(11, 2), labels(rng, 11, 2)), (rng.permutation(7), labels(rng, 7, 3))
    return [many, test, constant, distinct, (rng.integers(3, size=90), rng.integers(14, size=90))]


def test_gain__conditional_entropy(student, reference, rng):
    """finds the entropy left by any attribute"""
    for x, y in attributes(rng):
        close(
            keeps_arguments(student.conditional_entropy, x, y),
            reference.conditional_entropy(x, y),
            atol=GUARDED,
        )


def test_gain__information_gain(student, reference, rng):
    """finds the gain of any attribute"""
    for x, y in attributes(rng):
        close(keeps_arguments(student.information_gain, x, y), reference.information_gain(x, y), atol=GUARDED)


def expect_best(student, X, y, features):
    split = read_split(keeps_arguments(student.best_split, X, y, features), X.shape[1])
    if np.ptp(X[:, features], axis=0).any():
        require(split is not None, "You return None, but a split exists.", "no split")
        certify_split(split, X, y, features, len(features), "Your split")
    else:
        require(split is None, "The features are constant, so the answer is None.", "a split")


def test_split__noisy(student, rng):
    """finds a best split of noisy data, with two classes or more"""
    for classes in (2, 3, 4, 5) * 4:
        expect_best(student, *points(rng, 25, 3, classes), [0, 1, 2])
    # Among many values, no short list of candidates holds two neighbouring cuts.
    x, cut = rng.permutation(210), rng.integers(20, 190)
    for last in (cut, cut + 1):
        expect_best(student, x[:, None] / 7, (x > last).astype(int), [0])


def test_split__repeated_values(student, rng):
    """handles repeated values and tied features"""
    for classes in (2, 3) * 5:
        X, y = points(rng, 30, 3, classes, decimals=0)
        expect_best(student, np.column_stack([X, -X[:, 1]]), y, [0, 1, 2, 3])


def test_split__given_features(student, rng):
    """searches only the given features"""
    for features in ([4, 1], [2], [5, 0, 3], [3, 4]):
        X, y = points(rng, 20, 7, 3)
        X[:, 6] = y
        expect_best(student, X, y, features)


def zero_thresholds():
    """Pairs of rows whose threshold is 0, as a midpoint and as the lower value."""
    return np.array([[[-1.0], [1.0]], [[0.0], [1.0]]])


def test_split__edges(student, rng):
    """cuts off one row, cuts between close values, and handles no gain and constant features"""
    x = rng.permutation(9) * 1e-9 + rng.uniform(2, 3)
    for odd_one in (x.min(), x.max()):
        expect_best(student, x[:, None], (x == odd_one).astype(int), [0])
    # Each value has the same mix of labels, so the gain is 0, or just below it after rounding.
    for sizes in ([1, 1], [2, 5], [1, 2, 4], [3, 4]):
        x = np.repeat(rng.normal(size=len(sizes)), 3 * np.array(sizes))
        X, y = np.column_stack([np.full(len(x), x[0]), x]), np.resize([0, 3, 3], len(x))
        expect_best(student, X, y, [0, 1])
    expect_best(student, X, y, [0])
    expect_best(student, X, np.full(len(y), 3), [0, 1])
    for X in zero_thresholds():
        expect_best(student, X, np.array([0, 1]), [0])


def expect_grown(student, X, y, max_depth):
    certify(read_tree(keeps_arguments(student.grow_tree, X, y, max_depth), X.shape[1]), X, y, max_depth)


def test_tree__depth_limit(student, rng):
    """grows every branch to the depth limit, and no further"""
    for max_depth in (2, 3, 1, 0, 3):
        expect_grown(student, *points(rng, 36, 3, 6), max_depth)
    expect_grown(student, *points(rng, 12, 1, 6), 3)


def test_tree__no_limit(student, rng):
    """grows a full tree on emails, and a deep one on alternating labels"""
    expect_grown(student, *disguised_emails(rng, 50, 5), None)
    x = rng.permutation(24)
    expect_grown(student, x[:, None] * 0.3, x % 2, None)


def test_tree__awkward_nodes(student, rng):
    """handles splits of no gain, identical rows that disagree, a rare class, one class and one row"""
    corners = rng.permutation(list(itertools.product([0, 1], repeat=3)))
    expect_grown(student, corners * rng.uniform(1, 2, 3) - 4, corners.sum(axis=1) % 2, None)
    X = np.column_stack([np.full(30, 1.5), rng.integers(2, size=(30, 2))])
    expect_grown(student, X, labels(rng, 30, 3), None)
    y = (rng.permutation(150) == 0).astype(int)
    expect_grown(student, y[:, None] + 0.5, y, None)
    for n in (6, 1):
        expect_grown(student, rng.normal(size=(n, 2)), np.full(n, 5), 4)
    for X in zero_thresholds():
        expect_grown(student, X, np.array([0, 1]), None)


def any_tree(rng, depth, names, d=3):
    """A lopsided tree whose thresholds are multiples of 1/2, like the values of any_rows."""
    if depth <= 0:
        return {"label": int(rng.choice(names))}
    left, right = (any_tree(rng, depth - step, names, d) for step in rng.permutation([1, 2]))
    return {
        "feature": int(rng.integers(d)),
        "threshold": rng.integers(-2, 3) / 2,
        "left": left,
        "right": right,
    }


def any_rows(rng, n, d=3):
    return rng.integers(-4, 5, size=(n, d)) / 2


def test_tree__predict(student, reference, rng):
    """predicts with lopsided trees, on rows that meet the thresholds"""
    for depth, n in [(5, 80), (4, 80), (6, 80), (3, 1), (0, 4)]:
        tree, X = any_tree(rng, depth, range(20)), any_rows(rng, n)
        X[1::2] += 1e-12
        equal(keeps_arguments(student.predict_tree, tree, X), reference.predict_tree(tree, X))


def test_bagging__distribution(student, rng):
    """draws rows independently and uniformly"""
    samples = [tuple(sorted(read_sample(rows, 3))) for rows in student.bootstrap.repeat(600, 3, rng)]
    orders = Counter(tuple(sorted(rows)) for rows in itertools.product(range(3), repeat=3))
    as_often_as(samples, {sample: count / 27 for sample, count in orders.items()}, "the ten samples")


def test_bagging__any_size(student, rng):
    """handles one row and many, and draws from rng alone"""
    equal(student.bootstrap(1, rng), np.array([0]))
    seed = rng.integers(2**63)
    first, second = (read_sample(student.bootstrap(5000, np.random.default_rng(seed)), 5000) for _ in "ab")
    require(np.array_equal(first, second), "Two generators with one seed gave different samples.", "differ")
    # One draw moves the count of distinct rows by at most 1. So by McDiarmid's inequality it is 250 from
    # its mean with probability at most 2 exp(-2 * 250^2 / 5000), which is under 1e-10.
    distinct = len(np.unique(first))
    require(abs(distinct - 3161) < 250, f"About 3,161 of 5,000 rows should appear, not {distinct}.", "share")


def test_bagging__trees_fit_samples(student, rng):
    """grows each tree on its own sample, to the depth asked"""
    for n_trees, max_depth in [(3, 2), (1, None)]:
        X, y = points(rng, 30, 3, 5)
        answer = keeps_arguments(student.bag_trees, X, y, n_trees, max_depth, rng)
        certify_ensemble(answer, X, y, n_trees, max_depth)


def expect_uniform_rows(samples):
    N = samples.shape[1]
    as_often_as(samples.ravel().tolist(), dict.fromkeys(range(N), 1 / N), "the rows of all the samples")


def expect_rng_alone(samples_from, rng):
    """For 25 rows or more, equal generators give equal samples, and another gives different ones."""
    seed = int(rng.integers(2**62))
    first, again, other = (samples_from(np.random.default_rng(s)) for s in (seed, seed, seed + 1))
    require(np.array_equal(first, again), "Two generators with one seed gave different samples.", "differ")
    require(not np.array_equal(first, other), "Two different generators gave the same samples.", "same")


def test_bagging__independent_samples(student, rng):
    """draws every tree's sample from all the rows, with rng alone"""
    X, y = points(rng, 28, 1, 3)
    _, samples = certify_ensemble(student.bag_trees(X, y, 40, 0, rng), X, y, 40, 0)
    expect_uniform_rows(samples)
    # Half of all samples of two rows hold one class, so 40 of them have none with chance 2^-40.
    _, pairs = read_ensemble(student.bag_trees(X[:2], np.array([0, 1]), 40, 0, rng), 40, 2, 1)
    require((pairs[:, 0] == pairs[:, 1]).any(), "None of 40 samples of two rows has a repeat.", "redrawn")
    expect_rng_alone(lambda g: read_ensemble(student.bag_trees(X, y, 1, 0, g), 1, 28, 1)[1], rng)


def predictions(tree, X):
    if is_leaf(tree):
        return np.full(len(X), tree["label"])
    left = X[:, tree["feature"]] <= tree["threshold"]
    return np.where(left, predictions(tree["left"], X), predictions(tree["right"], X))


def tally(trees, X, voters=True):
    """Entry (i, c) counts the votes for the label c on row i. `voters` is (n_trees, N)."""
    votes = np.array([predictions(tree, X) for tree in trees])
    return np.column_stack([np.sum((votes == c) & voters, axis=0) for c in range(12)])


def expect_winners(student, trees, X):
    got = integers(keeps_arguments(student.predict_ensemble, trees, X), (len(X),), "the labels")
    counts = tally(trees, X)
    won = (counts == counts.max(axis=1, keepdims=True)) & (got[:, None] == np.arange(12))
    lost = np.flatnonzero(~won.any(axis=1))
    require(not lost.size, f"On the rows {lost[:8].tolist()}, another label has more votes.", "outvoted")


def test_votes__many_classes(student, rng):
    """takes the commonest of many labels"""
    for n_trees, n in [(7, 60), (9, 40), (1, 5), (5, 1)]:
        expect_winners(student, [any_tree(rng, 3, [0, 2, 5, 9]) for _ in range(n_trees)], any_rows(rng, n))


def test_votes__ties(student, rng):
    """settles a tie in favour of one of the tied labels"""
    for names in ([2, 8], [1, 4, 11]):
        expect_winners(student, [any_tree(rng, 3, names) for _ in range(4)], any_rows(rng, 40))


def expect_oob(student, reference, rng, n, n_trees):
    trees, X = [any_tree(rng, 3, [0, 2, 5]) for _ in range(n_trees)], any_rows(rng, n)
    # Rows 0 to 3 are in no sample, and row 4 is in all.
    samples = rng.integers(4, n, size=(n_trees, n))
    samples[:, 0] = 4
    counts = tally(trees, X, np.array([~np.isin(np.arange(n), rows) for rows in samples]))
    y = np.where(rng.random(n) < 0.7, counts.argmax(axis=1), rng.choice([0, 2, 5], n))
    # A tied row gets a label that no tree gives, so it is an error whichever way the tie goes.
    tied = np.sum(counts == counts.max(axis=1, keepdims=True), axis=1) > 1
    y[tied & counts.any(axis=1)] = 7
    close(keeps_arguments(student.oob_error, trees, samples, X, y), reference.oob_error(trees, samples, X, y))


def test_votes__out_of_bag(student, reference, rng):
    """measures the out-of-bag error, even when the winning label is not in y"""
    for n, n_trees in [(47, 11), (31, 8), (14, 14)]:
        expect_oob(student, reference, rng, n, n_trees)
    # Row 1 gets two votes for 9 and one for its own label. Row 2 gets only the last of these.
    trees, samples = [{"label": 9}, {"label": 2}, {"label": 9}], np.array([[0, 2, 2], [0, 0, 0], [2, 0, 0]])
    close(student.oob_error(trees, samples, any_rows(rng, 3), np.array([0, 2, 2])), 0.5)


def test_votes__rows_without_votes(student, reference, rng):
    """leaves out the rows that every tree has seen"""
    for n, n_trees in [(53, 2), (37, 1), (43, 3)]:
        expect_oob(student, reference, rng, n, n_trees)


def test_forest__valid_trees(student, rng):
    """takes the best split of the features drawn, and stops where it should"""
    for n_features, max_depth, decimals in [(4, 2, 6), (3, 3, 6), (1, None, 0), (2, 0, 6)]:
        X, y = points(rng, 30, 4, 5, decimals)
        answer = keeps_arguments(student.grow_random_tree, X, y, max_depth, n_features, rng)
        certify(read_tree(answer, 4), X, y, max_depth, n_features)
    x = rng.permutation(24)
    X, y = x[:, None] * 0.3, x % 2
    certify(read_tree(student.grow_random_tree(X, y, None, 1, rng), 1), X, y, None, 1)


def test_forest__uniform_draws(student, rng):
    """draws n_features features uniformly, without replacement, and only once"""
    # With a label for each row, the more even a cut, the more it gains. Rank 0 is the best feature.
    # The best two are never neighbours, even round the ends, so that drawing a run of features shows.
    ranks = np.roll([0, 2, 1, 3], rng.integers(4))[:: rng.choice([-1, 1])]
    X, y = (np.arange(8)[:, None] < 4 - ranks).astype(float), np.arange(8)
    trees = [read_tree(tree, 4) for tree in student.grow_random_tree.repeat(170, X, y, 1, 2, rng)]
    require(not any(map(is_leaf, trees)), "The root is a leaf, but should be split.", "stops early")
    chances = {rank: (3 - rank) / math.comb(4, 2) for rank in range(4)}
    as_often_as([ranks[tree["feature"]] for tree in trees], chances, "the features, from best to worst")
    # One feature of two is constant, so half of the roots draw it and stay leaves.
    X, y = rng.permutation([[0.0, 5.0], [1.0, 5.0]], axis=1), np.arange(2)
    leaves = [is_leaf(read_tree(tree, 2)) for tree in student.grow_random_tree.repeat(250, X, y, 1, 1, rng)]
    what = "the roots that stay leaves and those that split, when one feature of two is constant"
    as_often_as(leaves, {True: 1 / 2, False: 1 / 2}, what)


def test_forest__independent_nodes(student, rng):
    """draws features independently at each node, from rng alone"""
    X, y = np.column_stack([rng.permutation(4), rng.permutation(4)]).astype(float), np.arange(4)
    trees = [read_tree(tree, 2) for tree in student.grow_random_tree.repeat(200, X, y, 2, 1, rng)]
    used = [tuple(node["feature"] for node in nodes(tree) if not is_leaf(node)) for tree in trees]
    require(all(len(row) == 3 for row in used), "Each of these trees needs three splits.", "size")
    chances = dict.fromkeys(itertools.product(range(2), repeat=3), 1 / 8)
    as_often_as(used, chances, "the features of the root and its children")
    (X, y), seed = points(rng, 20, 6, 8), rng.integers(2**63)
    first, second = (student.grow_random_tree(X, y, 3, 1, np.random.default_rng(seed)) for _ in "ab")
    same = features_of(read_tree(first, 6)) == features_of(read_tree(second, 6))
    require(same, "Two generators with one seed gave different features.", "differ")


def features_of(tree):
    return [node.get("feature") for node in nodes(tree)]


def test_forest__trees_fit_samples(student, rng):
    """grows each tree of a forest on its own sample, with the settings asked"""
    for n_trees, max_depth, n_features in [(3, 2, 4), (2, None, 1), (1, 0, 2)]:
        X, y = points(rng, 30, 4, 5)
        answer = keeps_arguments(student.random_forest, X, y, n_trees, max_depth, n_features, rng)
        certify_ensemble(answer, X, y, n_trees, max_depth, n_features)


def test_forest__independent_trees(student, rng):
    """gives the trees of a forest independent rows and features"""
    X, y = rng.normal(size=(28, 3)), np.arange(28)
    trees, samples = read_ensemble(student.random_forest(X, y, 30, 2, 1, rng), 30, 28, 3)
    expect_fresh_samples(samples)
    expect_uniform_rows(samples)
    require(not any(map(is_leaf, trees)), "A root is a leaf, but should be split.", "stops early")
    as_often_as([tree["feature"] for tree in trees], dict.fromkeys(range(3), 1 / 3), "the roots' features")
    mixed = any(len(features_used(tree)) > 1 for tree in trees)
    require(mixed, "No tree splits on two features.", "unmixed")
    expect_rng_alone(lambda g: read_ensemble(student.random_forest(X, y, 1, 0, 1, g), 1, 28, 3)[1], rng)


def expect_decomposition(student, reference, predictions, truth):
    answer = parts(keeps_arguments(student.bias_variance, predictions, truth), "squared_bias", "variance")
    close(answer, reference.bias_variance(predictions, truth))


def test_variance__real_numbers(student, reference, rng):
    """matches on real-valued predictions of any shape"""
    for R, M in [(7, 12), (5, 5), (6, 1), (1, 4)]:
        expect_decomposition(student, reference, rng.normal(1, 2, (R, M)), rng.normal(-1, 1, M))


def test_variance__labels(student, reference, rng):
    """matches on predictions of 0 and 1"""
    chances = rng.random(40)
    expect_decomposition(student, reference, (rng.random((9, 40)) < chances) * 1.0, (chances > 0.4) * 1.0)


def certify_folds(student, rng, X, y, folds, n_trees, max_depth, n_features):
    """Each forest fits the rows outside its fold, and has the accuracy claimed. Returns the roots' regrets.

    No pass mark is needed, so no unlucky draw can miss one. An odd number of trees cannot tie.
    """
    K = folds.max() + 1
    answer = keeps_arguments(student.cross_validate, X, y, folds, n_trees, max_depth, n_features, rng)
    accuracies, forests = parts(answer, "accuracies", "forests")
    accuracies, forests = array(accuracies, (K,), "the accuracies"), parts(forests, *["a forest"] * K)
    right, regrets = [], []
    for k, forest in enumerate(forests):
        X_train, y_train = X[folds != k], y[folds != k]
        trees, samples = certify_ensemble(forest, X_train, y_train, n_trees, max_depth, n_features)
        right.append(np.mean(tally(trees, X[folds == k]).argmax(axis=1) == y[folds == k]))
        for tree, rows in zip(trees, samples):
            best = every_split(X_train[rows], y_train[rows]).min(axis=1)
            regrets.append(np.inf if is_leaf(tree) else best[tree["feature"]] - best.min())
    message = f"Your forests have the accuracies {np.round(right, 3)}, not {accuracies.round(3)}."
    require(np.allclose(accuracies, right, rtol=0, atol=1e-6), message, "accuracies")
    return regrets


def test_spam__five_folds(student, rng):
    """cross-validates a random forest on five folds of emails"""
    X, y = disguised_emails(rng, 52, 14)
    regrets = certify_folds(student, rng, X, y, make_folds(52, 5, rng), 3, 3, 2)
    # Two features of 14 hold the best with chance 1/7, or about 0.4 if three tie, which is rare.
    require(max(regrets) > TIE, "Every root is the best of all the features, not of n_features.", "bagging")


def test_spam__unequal_folds(student, rng):
    """handles unequal folds, every feature and no depth limit, and draws from rng alone"""
    X, y = disguised_emails(rng, 55, 4)
    certify_folds(student, rng, X, 2 + 5 * y, rng.permutation(np.repeat([0, 1, 2], [23, 13, 19])), 3, 2, 4)
    # Alternating labels need deep trees.
    x = rng.permutation(100)
    X, y, folds = x[:, None] * 0.3, x % 2, x // 50
    certify_folds(student, rng, X, y, folds, 1, None, 1)

    def samples_from(generator):
        _, forests = parts(student.cross_validate(X, y, folds, 1, 0, 1, generator), "accuracies", "forests")
        return [read_ensemble(forest, 1, 50, 1)[1] for forest in parts(forests, "a forest", "a forest")]

    expect_rng_alone(samples_from, rng)


def fewest_errors(X, y, depth, greedy):
    """Over all trees of that depth on binary features, or over all that greedy growth could give."""
    if depth == 0 or y.min() == y.max() or not np.ptp(X, axis=0).any():
        return len(y) - np.bincount(y).max()
    scores = left_over(X.T == 0, y)
    allowed = scores <= scores.min() + TIE if greedy else np.isfinite(scores)
    return min(
        sum(fewest_errors(X[column == v], y[column == v], depth - 1, greedy) for v in (0, 1))
        for column in X.T[allowed]
    )


def test_trap__greedy_fails(student):
    """has a perfect tree of depth 2, which every greedy one misses by 30%"""
    X, y = read_binary(student.greedy_trap(), 40, range(1, 5))
    best, greedy = fewest_errors(X, y, 2, greedy=False), fewest_errors(X, y, 2, greedy=True)
    require(best == 0, f"Even the best tree of depth 2 gets {best} rows wrong.", got="no perfect tree")
    message = f"A greedy tree can get as few as {greedy} of the {len(y)} rows wrong."
    require(10 * greedy >= 3 * len(y), message, got="too few" if greedy else "none")


def test_disagree__more_gain_and_more_errors(student):
    """has column 0 gain 0.02 bits more, and err on a tenth more of the rows"""
    X, y = read_binary(student.gain_against_error(), 100, range(2, 3))
    require(np.ptp(X, axis=0).all(), "A constant column has no split.", got="constant")
    first, second = left_over(X.T == 0, y)
    require(second - first >= 0.02, f"Column 0 leads by {second - first:.4f} bits.", got="gain")
    first, second = (fewest_errors(X[:, [j]], y, 1, greedy=True) for j in (0, 1))
    message = f"The two stumps get {first} and {second} of the {len(y)} rows wrong."
    require(10 * (first - second) >= len(y), message, got="errors")


def test_outvoted__as_few_as_possible(student, rng):
    """wins the fewest rows, for good and poor classifiers and for ensembles of any size"""
    M = int(rng.integers(20, 30))
    for B, k in [(5, 2 * M // 3), (3, M // 2 + 2), (11, M - 3), (7, M // 3), (1, 4), (3, M), (9, M // 2)]:
        right = read_votes(student.worst_vote(B, M, k), B, M, k)
        won = int(np.sum(2 * right.sum(axis=0) > B))
        # A row that is won holds at most B right answers, and one that is lost at most B // 2.
        fewest = max(0, math.ceil((B * k - M * (B // 2)) / (B - B // 2)))
        message = f"With B = {B}, M = {M} and k = {k}, your vote wins {won} rows, and {fewest} is possible."
        require(won == fewest, message, got="as a member" if won == k else "more" if won > k else "fewer")


def test_challenge__fresh_trees(student, rng):
    """finds good trees on 20 fresh problems"""
    return challenge_accuracy(student.small_tree, predictions, rng)
