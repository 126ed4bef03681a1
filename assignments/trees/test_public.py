"""Checks that you can work by hand. Those of the reasoning questions and the challenge test only the form.

Features are whole numbers, so a threshold is shown rounded down: 3 stands for anything from 3 to below 4.
The checks of random functions fail a right answer less than once in a million runs.
"""

import math

import numpy as np
from trees_tools import (
    expect_fresh_samples,
    features_used,
    hidden_tree,
    is_leaf,
    nodes,
    outline,
    read_binary,
    read_ensemble,
    read_sample,
    read_small_tree,
    read_split,
    read_tree,
    read_votes,
    restaurant,
)

from autograder.checkkit import close, equal, keeps_arguments, parts, require, weight

GUARDED = 1e-5  # bits; room for a guard such as + 1e-8 in the logarithm of each class


def columns(*features):
    return np.array(features, dtype=float).T


def leaf(label):
    return {"label": label}


def node(feature, threshold, left, right):
    return {"feature": feature, "threshold": threshold, "left": left, "right": right}


def test_entropy__halves_and_quarters(student):
    """gives 1.5 bits for shares of 1/2, 1/4 and 1/4"""
    close(keeps_arguments(student.entropy, np.array([2, 1, 0, 2])), 1.5, atol=GUARDED)


def test_entropy__two_coins(student):
    """gives 0.503 bits for 8/9 and 1/9, and 0.991 for 4/9 and 5/9"""
    close(student.entropy(np.array([0] * 8 + [1])), 0.5032583348, atol=GUARDED)
    close(student.entropy(np.array([0] * 4 + [1] * 5)), 0.9910760598, atol=GUARDED)


def test_entropy__absent_labels(student):
    """ignores labels that do not occur, and gives 0 for one class or none"""
    close(student.entropy(np.array([3, 0, 0, 3])), 1.0, atol=GUARDED)
    close(student.entropy(np.array([1, 1, 1])), 0.0, atol=GUARDED)
    close(student.entropy(np.array([], dtype=int)), 0.0, atol=GUARDED)


def test_gain__unequal_groups(student):
    """weights each group's entropy by its size"""
    x, y = np.array([0, 0, 0, 0, 1, 1, 2, 2]), np.array([0, 0, 1, 2, 0, 1, 1, 1])
    close(student.conditional_entropy(x, y), 4 / 8 * 1.5 + 2 / 8 * 1 + 2 / 8 * 0, atol=GUARDED)
    close(student.conditional_entropy(x - 1, y), 1.0, atol=GUARDED)  # the same groups, named -1, 0 and 1


def test_gain__restaurant(student):
    """finds that Patrons tells 0.541 bits and Type tells none"""
    attributes, waited = restaurant()
    close(student.information_gain(attributes["Patrons"], waited), 0.5408520830, atol=GUARDED)
    close(student.information_gain(attributes["Type"], waited), 0.0, atol=GUARDED)


def test_gain__yes_or_no(student):
    """takes the answers to a test as its attribute"""
    x, y = np.array([1, 2, 3, 4]) <= 3, np.array([0, 1, 1, 2])
    close(student.information_gain(x, y), 0.8112781245, atol=GUARDED)


@weight(0)
def test_gain__large_labels(student):
    """leaves no entropy when x tells the labels 10 and 0 apart"""
    close(student.conditional_entropy(np.array([0, 1]), np.array([10, 0])), 0.0, atol=GUARDED)


def expect_split(answer, X, expected):
    split = read_split(answer, X.shape[1])
    got = f"x{split[0]} <= {math.floor(split[1])}" if split else None
    require(got == expected, f"expected {expected}, got {got}. Thresholds are shown rounded down.", got)


def test_split__clean_cut(student):
    """separates two classes, from rows in any order"""
    X, y = columns([5, 1, 8, 3, 2, 6, 4, 7], [1, 2, 1, 2, 1, 2, 1, 2]), np.array([0, 0, 1, 0, 0, 0, 0, 1])
    expect_split(keeps_arguments(student.best_split, X, y, [0, 1]), X, "x0 <= 6")


def test_split__most_gain(student):
    """takes the most information gain when no cut is clean"""
    X = columns([1, 2, 3, 4, 5, 6])
    expect_split(student.best_split(X, np.array([0, 0, 1, 1, 0, 2]), [0]), X, "x0 <= 5")
    X = columns([1, 2, 3, 4, 5, 6, 7])
    expect_split(student.best_split(X, np.array([0, 0, 0, 1, 0, 2, 1]), [0]), X, "x0 <= 5")


def test_split__given_features(student):
    """searches only the given features, and returns a column number of X"""
    X = columns([1, 1, 1, 2, 2], [1, 2, 1, 2, 1], [1, 1, 2, 2, 2], [1, 2, 2, 2, 2])
    expect_split(student.best_split(X, np.array([0, 0, 0, 1, 1]), [3, 2, 1]), X, "x2 <= 1")


def test_split__repeated_values(student):
    """keeps equal values on the same side"""
    X = columns([1, 1, 2, 2, 2, 3])
    expect_split(student.best_split(X, np.array([0, 0, 0, 1, 1, 1]), [0]), X, "x0 <= 1")


def test_split__no_gain_or_no_split(student):
    """returns a split of gain 0, and None only when the features are constant"""
    X, y = columns([7, 7, 7, 7], [1, 1, 2, 2]), np.array([0, 1, 0, 1])
    expect_split(student.best_split(X, y, [0, 1]), X, "x1 <= 1")
    expect_split(student.best_split(X, y, [0]), X, None)


@weight(0)
def test_split__labels_all_agree(student):
    """still splits when the labels are all the same"""
    X = columns([1, 2])
    expect_split(student.best_split(X, np.array([3, 3]), [0]), X, "x0 <= 1")


def staircase():
    """Each value of x1 has a label of its own, so the best split is always the most even one."""
    x1 = [1, 2, 2, 3, 3, 3, 4, 4, 4, 4, 5, 5]
    y = [2, 7, 7, 1, 1, 1, 3, 3, 3, 3, 0, 0]
    return columns([9] * 12, x1), np.array(y)


TWO_LEVELS = "(if x1 <= 3: (if x1 <= 2: 7, else 1), else (if x1 <= 4: 3, else 0))"


def expect_tree(answer, X, expected):
    got = outline(read_tree(answer, X.shape[1]))
    require(got == expected, f"expected {expected}\ngot      {got}\nThresholds are shown rounded down.", got)


def test_tree__depth_limit(student):
    """stops every branch at depth 1 or 2, and gives one leaf at depth 0"""
    X, y = staircase()
    expect_tree(student.grow_tree(X, y, 1), X, "(if x1 <= 3: 1, else 3)")
    expect_tree(keeps_arguments(student.grow_tree, X, y, 2), X, TWO_LEVELS)
    expect_tree(student.grow_tree(X, y, 0), X, "3")


def test_tree__pure_nodes(student):
    """stops where the labels agree"""
    X = columns([1, 2, 3, 4])
    expect_tree(student.grow_tree(X, np.array([1, 1, 0, 0]), None), X, "(if x0 <= 2: 1, else 0)")


def test_tree__no_gain_or_no_split(student):
    """splits when the gain is 0, and stops at identical rows that disagree"""
    X = columns([1, 1, 1, 2, 2, 2])
    expect_tree(student.grow_tree(X, np.array([0, 1, 1, 1, 0, 1]), None), X, "(if x0 <= 1: 1, else 1)")


def test_tree__predict(student):
    """follows each row to its leaf, going left at equality"""
    tree = node(1, 2.0, leaf(4), node(0, 5.0, leaf(0), leaf(7)))
    X = np.array([[9.0, 3.0], [9.0, 1.0], [1.0, 3.0], [9.0, 2.0], [5.0, 8.0]])
    equal(keeps_arguments(student.predict_tree, tree, X), np.array([7, 4, 0, 4, 0]))
    equal(student.predict_tree(leaf(3), X), np.full(5, 3))


@weight(0)
def test_tree__one_feature_twice(student):
    """grows two levels from a single feature"""
    X, expected = columns([1, 2, 3, 4]), "(if x0 <= 2: (if x0 <= 1: 0, else 1), else (if x0 <= 3: 2, else 3))"
    expect_tree(student.grow_tree(X, np.arange(4), 2), X, expected)


@weight(0)
def test_tree__just_above_a_threshold(student):
    """sends a value that is barely above the threshold right"""
    equal(student.predict_tree(node(0, 2.0, leaf(3), leaf(5)), columns([2 + 1e-12, 1, 3])), [5, 3, 5])


def test_bagging__three_rows(student, rng):
    """can draw each of the ten possible samples of three rows"""
    samples = {tuple(sorted(read_sample(rows, 3).tolist())) for rows in student.bootstrap.repeat(600, 3, rng)}
    require(len(samples) == 10, f"600 calls gave only the samples {sorted(samples)}.", sorted(samples))


def test_bagging__repeatable(student):
    """draws from rng alone, so that equal generators give equal samples"""
    first, second = (read_sample(student.bootstrap(30, np.random.default_rng(1)), 30) for _ in range(2))
    require(np.array_equal(first, second), "Two generators with one seed gave different samples.", "differ")


def numbered_rows():
    """Row i has the label i, so the leaves of a full tree show which rows it was grown on."""
    return columns(range(25), range(25)), np.arange(25)


def expect_own_samples(answer, n_trees):
    trees, samples = read_ensemble(answer, n_trees, 25, 2)
    expect_fresh_samples(samples)
    for tree, rows in zip(trees, samples):
        labels = {part["label"] for part in nodes(tree) if is_leaf(part)}
        require(len(labels) < 25, "A tree has a leaf for every row, even those not in its sample.", "all")
        message = f"A tree's leaves hold {sorted(labels)}, but its sample holds {np.unique(rows).tolist()}."
        require(labels == set(rows), message, "others")


def expect_stumps(trees):
    sizes = {len(list(nodes(tree))) for tree in trees}
    require(sizes == {3}, "With max_depth 1, each of these trees has one split and two leaves.", "depth")


def test_bagging__own_samples(student, rng):
    """grows each tree on a sample of its own"""
    expect_own_samples(student.bag_trees(*numbered_rows(), 3, None, rng), 3)


def test_bagging__depth_limit(student, rng):
    """passes max_depth on to every tree"""
    expect_stumps(read_ensemble(student.bag_trees(*numbered_rows(), 2, 1, rng), 2, 25, 2)[0])


@weight(0)
def test_bagging__samples_of_one_class(student, rng):
    """keeps a sample that holds only one class"""
    _, samples = read_ensemble(student.bag_trees(columns([1, 2]), np.array([0, 1]), 40, 1, rng), 40, 2, 1)
    message = "Half of all samples of two rows repeat a row, and none of your 40 does."
    require((samples[:, 0] == samples[:, 1]).any(), message, "never one class")


def test_votes__commonest_label(student):
    """takes the commonest vote for each row"""
    trees = [
        node(0, 1.5, leaf(0), leaf(5)),
        node(0, 2.5, leaf(9), leaf(1)),
        node(0, 1.5, leaf(9), leaf(1)),
        node(0, 2.5, leaf(2), leaf(8)),
        node(0, 1.5, leaf(3), leaf(9)),
    ]
    equal(student.predict_ensemble(trees, columns([1, 2, 3])), np.array([9, 9, 1]))


def test_votes__out_of_bag(student):
    """lets only the trees that missed a row vote on it, and leaves out a row that none missed"""
    # Row 0 has no vote. The others get the votes 0 | 1 | 0, 1, 1 | 1 | 1, 1 | 0 | 0.
    samples = np.array([[0, 0, 0, 0, 2, 2, 4, 5], [0, 0, 1, 1, 4, 4, 6, 7], [0, 1, 1, 2, 6, 6, 7, 7]])
    y = np.array([1, 0, 1, 0, 1, 1, 0, 1])
    close(student.oob_error([leaf(0), leaf(1), leaf(1)], samples, columns(range(8)), y), 2 / 7)
    close(student.oob_error([leaf(0), leaf(2), leaf(2)], samples, columns(range(8)), 2 * y), 2 / 7)


@weight(0)
def test_votes__label_not_in_y(student):
    """lets a label win that is nowhere in y"""
    samples = np.array([[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]])
    trees = [node(0, 2.5, leaf(5), leaf(0)), node(0, 2.5, leaf(5), leaf(0)), leaf(0)]
    close(student.oob_error(trees, samples, columns([0, 1, 2, 3]), np.zeros(4, dtype=int)), 2 / 3)


def test_forest__two_of_three(student, rng):
    """with two features of three, sometimes misses the best and never takes the worst"""
    X, y = columns([0, 1, 0, 1], [0, 1, 1, 1], [0, 0, 1, 1]), np.array([0, 0, 1, 1])
    trees = [read_tree(tree, 3) for tree in student.grow_random_tree.repeat(150, X, y, 1, 2, rng)]
    used = sorted(set().union(*map(features_used, trees)))
    # The worst feature wins a ninth of the time with replacement, and a third if only one is drawn.
    often = sum(0 in features_used(tree) for tree in trees) > 30
    message = f"150 stumps should split on the features [1, 2], and split on {used}."
    require(used == [1, 2], message, (used, often))


def expect_mixed_features(trees):
    mixed = any(len(features_used(tree)) > 1 for tree in trees)
    require(mixed, f"Of {len(trees)} trees with n_features 1, none splits on two features.", "unmixed")


def test_forest__fresh_draws(student, rng):
    """draws features afresh at each node"""
    X, y = columns(range(4), range(4)), np.arange(4)
    trees = [read_tree(tree, 2) for tree in student.grow_random_tree.repeat(30, X, y, 2, 1, rng)]
    expect_mixed_features(trees)


def test_forest__all_features(student, rng):
    """is an ordinary tree when it draws every feature"""
    X, y = staircase()
    for tree in student.grow_random_tree.repeat(12, X, y, 2, 2, rng):
        got = outline(read_tree(tree, 2))
        require(got == TWO_LEVELS, f"expected {TWO_LEVELS}\ngot      {got}", "another tree")


def test_forest__own_samples(student, rng):
    """grows each tree of a forest on a sample of its own, with features drawn at each node"""
    answer = student.random_forest(*numbered_rows(), 3, None, 1, rng)
    expect_own_samples(answer, 3)
    expect_mixed_features(read_ensemble(answer, 3, 25, 2)[0])


def test_forest__different_roots(student, rng):
    """gives the stumps of a forest different features, drawn from rng"""
    trees, _ = read_ensemble(student.random_forest(*numbered_rows(), 28, 1, 1, rng), 28, 25, 2)
    expect_stumps(trees)
    require(len({tree["feature"] for tree in trees}) == 2, "All 28 stumps split on one feature.", "alike")
    X, y = columns(range(8), range(8)), np.arange(8)
    forests = (student.random_forest(X, y, 24, 1, 1, np.random.default_rng(1)) for _ in range(2))
    first, second = ([features_used(tree) for tree in read_ensemble(one, 24, 8, 2)[0]] for one in forests)
    require(first == second, "Two generators with one seed gave stumps with different features.", "differ")


@weight(0)
def test_forest__draws_a_constant_feature(student, rng):
    """makes a leaf when the one feature that it draws is constant"""
    X, y = columns([9, 9], [1, 2]), np.array([0, 1])
    leaves = sum(is_leaf(read_tree(tree, 2)) for tree in student.grow_random_tree.repeat(40, X, y, 1, 1, rng))
    require(0 < leaves < 40, f"About half of 40 trees should be a leaf, and {leaves} are.", leaves > 0)


@weight(0)
def test_forest__any_two_features(student, rng):
    """sometimes draws the features 0 and 2 together, and so misses both of the good ones"""
    X, y = columns([0, 1, 1, 1], [0, 0, 1, 1], [0, 1, 1, 1], [0, 0, 1, 1]), np.array([0, 0, 1, 1])
    trees = [read_tree(tree, 4) for tree in student.grow_random_tree.repeat(120, X, y, 1, 2, rng)]
    used = set().union(*map(features_used, trees))
    require(used & {0, 2}, "One stump in six should split on 0 or 2, and none of 120 does.", "never both")


def test_variance__three_training_sets(student):
    """averages the squared bias and the variance over two test points"""
    predictions, truth = np.array([[0.0, 4.0], [3.0, 4.0], [6.0, 7.0]]), np.array([1.0, 9.0])
    close(parts(student.bias_variance(predictions, truth), "squared_bias", "variance"), (10.0, 4.0))


def test_spam__unseen_labels(student, rng):
    """scores each fold with a forest that has not seen it"""
    # The label is the feature. Only fold 1 has the label 3, and only fold 0 the label 2.
    y = np.repeat([0, 1, 3, 0, 1, 2, 0, 1], [20, 20, 10, 18, 18, 12, 15, 15])
    folds = np.repeat([1, 0, 2], [50, 48, 30])
    answer = student.cross_validate(columns(y), y, folds, 3, None, 1, rng)
    accuracies, forests = parts(answer, "accuracies", "forests")
    close(accuracies, np.array([36 / 48, 40 / 50, 30 / 30]), "the accuracies")
    for forest, n_train in zip(parts(forests, "the forest of fold 0", "fold 1", "fold 2"), (80, 78, 98)):
        read_ensemble(forest, 3, n_train, 1)


@weight(0)
def test_spam__uses_the_generator(student):
    """draws different samples with different generators"""
    X, y, folds, drawn = *numbered_rows(), np.arange(25) % 2, []
    for seed in (1, 2):
        answer = student.cross_validate(X, y, folds, 1, 1, 1, np.random.default_rng(seed))
        first, _ = parts(parts(answer, "accuracies", "forests")[1], "fold 0's forest", "fold 1's")
        drawn.append(read_ensemble(first, 1, 12, 2)[1])
    require(not np.array_equal(*drawn), "Two different generators gave the same sample.", "fixed")


def test_trap__form(student):
    """returns a small table of zeros and ones, and its labels"""
    read_binary(student.greedy_trap(), 40, range(1, 5))


def test_disagree__form(student):
    """returns two columns of zeros and ones, and their labels"""
    read_binary(student.gain_against_error(), 100, range(2, 3))


def test_outvoted__form(student):
    """makes each of three classifiers right on six rows of ten"""
    read_votes(student.worst_vote(3, 10, 6), 3, 10, 6)


def test_challenge__form(student, rng):
    """returns a tree of depth at most 2"""
    X, y, _, _ = hidden_tree(rng)
    read_small_tree(student.small_tree(X, y))
