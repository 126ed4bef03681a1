"""Known mistakes in the trees assignment, answers that learn nothing, and other right answers."""

import numpy as np

from autograder.course import alternative, fake, mistake
from solutions.trees import (
    bag_trees,
    best_split,
    bias_variance,
    bootstrap,
    conditional_entropy,
    cross_validate,
    entropy,
    grow_random_tree,
    grow_tree,
    information_gain,
    oob_error,
    predict_ensemble,
    predict_tree,
    random_forest,
    worst_vote,
)


def commonest(y):
    return int(np.bincount(y).argmax())


def search(X, features, score):
    """The data value, short of a column's largest, whose test has the highest score."""
    splits = [(j, t) for j in features for t in np.unique(X[:, j])[:-1]]
    return max(splits, key=lambda split: score(X[:, split[0]] <= split[1]), default=None)


def every_feature(X):
    return list(range(X.shape[1]))


def build(X, y, max_depth, choose, label=commonest, path=()):
    """A tree whose splits come from choose(X, y, path), where path lists the features used above."""
    split = None if len(path) == max_depth or len(set(y)) == 1 else choose(X, y, path)
    if split is None:
        return {"label": label(y)}
    j, t = split
    left, right = (
        build(X[rows], y[rows], max_depth, choose, label, (*path, j)) for rows in (X[:, j] <= t, X[:, j] > t)
    )
    return {"feature": j, "threshold": t, "left": left, "right": right}


def greedy(X, y, path):
    return best_split(X, y, every_feature(X))


def draw(X, n_features, rng):
    return rng.choice(X.shape[1], n_features, replace=False).tolist()


def draw_samples(y, n_trees, rng):
    return np.array([bootstrap(len(y), rng) for _ in range(n_trees)])


def all_votes(trees, X):
    return np.array([predict_tree(tree, X) for tree in trees])


def in_bag(samples):
    return np.array([np.isin(np.arange(len(rows)), rows) for rows in samples])


def wrong_votes(trees, voters, X, y):
    """For each row that has a voter, whether its vote is wrong."""
    votes = all_votes(trees, X)
    return [commonest(votes[voters[:, i], i]) != y[i] for i in range(len(y)) if voters[:, i].any()]


@mistake("entropy", "Your entropy is in nats, from the natural logarithm. Bits need base 2.")
def nats(y):
    return entropy(y) * np.log(2)


@mistake("entropy", "A label that does not occur gives 0 log 0, which is NaN in numpy. It should add 0.")
def zero_log_zero(y):
    p = np.bincount(y) / len(y)
    return -np.sum(p * np.log2(p))


@mistake("entropy", "You treat the labels themselves as probabilities. Count how often each one occurs.")
def raw_labels(y):
    return -sum(p * np.log2(p) for p in y if p > 0)


@mistake("entropy", "You rescale the labels to sum to 1. The probabilities come from counting each label.")
def rescaled_labels(y):
    return -sum(p * np.log2(p) for p in y[y > 0] / y.sum())


@mistake("entropy", "Your entropy has the wrong sign. The logarithm of a probability is never positive.")
def no_minus_sign(y):
    return -entropy(y)


@mistake("entropy", "You use the counts of the labels. Divide them by the total to get probabilities.")
def counts_for_probabilities(y):
    counts = np.unique(y, return_counts=True)[1]
    return -np.sum(counts * np.log2(counts))


@mistake("conditional_entropy", "You average the groups' entropies equally. Weight each by its size.")
def unweighted_groups(x, y):
    return np.mean([entropy(y[x == value]) for value in np.unique(x)])


@mistake("conditional_entropy", "You add up the groups' entropies. Weight each by its share of the rows.")
def summed_groups(x, y):
    return sum(entropy(y[x == value]) for value in np.unique(x))


@mistake("conditional_entropy", "Your result is H(x | y). Group by the attribute, and measure the labels.")
def conditions_on_the_labels(x, y):
    return conditional_entropy(y, x)


@mistake("conditional_entropy", "You merge different pairs of a value and a label. Labels can be 10 or more.")
def pairs_as_digits(x, y):
    x = np.unique(x, return_inverse=True)[1]
    return entropy(10 * x + y) - entropy(x)


@mistake("conditional_entropy", "You leave out the rows where x is negative. Every value of x makes a group.")
def values_counted_from_zero(x, y):
    return sum(np.mean(x == value) * entropy(y[x == value]) for value in range(int(x.max()) + 1))


@mistake("information_gain", "Your gain has the wrong sign. It is the entropy before, less that after.")
def negated_gain(x, y):
    return -information_gain(x, y)


@mistake("information_gain", "You start from the entropy of the attribute. Start from that of the labels.")
def entropy_of_the_attribute(x, y):
    return entropy(x) - conditional_entropy(x, y)


@mistake("best_split", "You score a split by its sides' entropies alone. Weight each side by its size.")
def unweighted_children(X, y, features):
    return search(X, features, lambda left: -entropy(y[left]) - entropy(y[~left]))


@mistake("best_split", "You take the split of least gain. The best has most gain, so least entropy left.")
def least_gain(X, y, features):
    return search(X, features, lambda left: -information_gain(left, y))


@mistake("best_split", "Your threshold fits the test x < t. Here a value equal to the threshold goes left.")
def strict_in_fit(X, y, features):
    if split := best_split(X, y, features):
        column = X[:, split[0]]
        return split[0], column[column > split[1]].min()


@mistake("best_split", "You search every column of X. Search only those listed in features.")
def ignores_features(X, y, features):
    return best_split(X, y, every_feature(X))


@mistake("best_split", "You return a position in the list of features. Return the column number in X.")
def position_for_column(X, y, features):
    if split := best_split(X, y, features):
        return features.index(split[0]), split[1]


@mistake("best_split", "You split on a constant feature, which leaves one side empty. That is no split.")
def splits_a_constant(X, y, features):
    splits = [(j, t) for j in features for t in np.unique(X[:, j])]
    return max(splits, key=lambda split: information_gain(X[:, split[0]] <= split[1], y))


@mistake("best_split", "You return None when the best gain is 0. A split of no gain is still a split.")
def needs_positive_gain(X, y, features):
    split = best_split(X, y, features)
    return split if split and information_gain(X[:, split[0]] <= split[1], y) > 1e-12 else None


@mistake("best_split", "Your split matches least Gini impurity or fewest errors. Use information gain.")
def gini(X, y, features):
    return search(
        X, features, lambda left: sum(np.sum(np.bincount(y[s]) ** 2) / s.sum() for s in (left, ~left))
    )


@mistake("best_split", "You return None when the labels all agree. Only constant features have no split.")
def pure_has_no_split(X, y, features):
    return best_split(X, y, features) if np.ptp(y) else None


@mistake("grow_tree", "Your tree is one level too deep. The root has depth 0, so max_depth 0 is one leaf.")
def one_level_too_deep(X, y, max_depth):
    return grow_tree(X, y, None if max_depth is None else max_depth + 1)


@mistake("grow_tree", "Your tree is one level too shallow. The root has depth 0, so max_depth 1 is a split.")
def one_level_too_shallow(X, y, max_depth):
    return grow_tree(X, y, max_depth and max_depth - 1)


@mistake("grow_tree", "Your branches share one count of depth, so the first uses it up. Each needs its own.")
def depth_shared_between_branches(X, y, max_depth):
    splits = []

    def choose(X, y, path):
        if len(splits) != max_depth and (split := greedy(X, y, path)):
            splits.append(split)
            return split

    return build(X, y, None, choose)


@mistake("grow_tree", "You treat a max_depth of 0 as no limit. Only None means that.")
def zero_is_no_limit(X, y, max_depth):
    return grow_tree(X, y, max_depth or None)


@mistake("grow_tree", "You recurse for ever on identical rows that disagree. With no split, make a leaf.")
def endless_recursion(X, y, max_depth):
    def choose(X, y, path):
        return greedy(X, y, path) or (0, X[0, 0])

    return build(X, y, max_depth, choose)


@mistake("grow_tree", "You stop when the best gain is 0. Split anyway: the next level may gain, as in XOR.")
def stops_at_zero_gain(X, y, max_depth):
    def choose(X, y, path):
        split = greedy(X, y, path)
        return split if split and information_gain(X[:, split[0]] <= split[1], y) > 1e-12 else None

    return build(X, y, max_depth, choose)


@mistake("grow_tree", "You use each feature only once on a path. It may be cut again at another threshold.")
def features_used_up(X, y, max_depth):
    def choose(X, y, path):
        unused = [j for j in every_feature(X) if j not in path]
        return best_split(X, y, unused) if unused else None

    return build(X, y, max_depth, choose)


@mistake("grow_tree", "Your leaves hold the label of their first row. They should hold the commonest label.")
def first_label(X, y, max_depth):
    return build(X, y, max_depth, greedy, lambda y: y[0])


@mistake("grow_tree", "Your leaves hold a position in the list of distinct labels, not the label itself.")
def position_for_label(X, y, max_depth):
    return build(X, y, max_depth, greedy, lambda y: np.unique(y, return_counts=True)[1].argmax())


@mistake("grow_tree", "Your depth stops at the number of features. A feature may be used again.")
def depth_capped_by_features(X, y, max_depth):
    return grow_tree(X, y, max_depth and min(max_depth, X.shape[1]))


@mistake("predict_tree", "You send a value equal to the threshold right. It goes left, as it did in fitting.")
def strict_in_predict(tree, X):
    return predict_tree(tree, np.nextafter(X, np.inf))


@mistake("predict_tree", "You send small values right and large ones left. It is the other way round.")
def sides_swapped(tree, X):
    def walk(node, x):
        if "left" not in node:
            return node["label"]
        return walk(node["right" if x[node["feature"]] <= node["threshold"] else "left"], x)

    return np.array([walk(tree, x) for x in X])


@mistake("predict_tree", "You send values just above a threshold left. Compare with no tolerance.")
def tolerance_in_predict(tree, X):
    return predict_tree(tree, X - 1e-9)


@mistake("bootstrap", "Your samples never repeat a row. A bootstrap sample is drawn with replacement.")
def without_replacement(N, rng):
    return rng.permutation(N)


@mistake("bootstrap", "You never draw the last row. The generator's upper bound is already exclusive.")
def misses_the_last_row(N, rng):
    return rng.integers(N - 1, size=N)


@mistake("bootstrap", "Your sample does not come from rng. Draw from the generator that is passed in.")
def ignores_the_generator(N, rng):
    return np.random.randint(N, size=N)


@mistake("bag_trees", "Your trees see every row once, so they are all alike. Give each a bootstrap sample.")
def no_bootstrap(X, y, n_trees, max_depth, rng):
    return [grow_tree(X, y, max_depth)] * n_trees, np.tile(np.arange(len(y)), (n_trees, 1))


@mistake("bag_trees", "All your trees get the same sample. Draw again for each, and never reseed.")
def one_seed_for_all_trees(X, y, n_trees, max_depth, rng):
    seed = rng.integers(2**32)
    samples = np.array([bootstrap(len(y), np.random.default_rng(seed)) for _ in range(n_trees)])
    return [grow_tree(X[rows], y[rows], max_depth) for rows in samples], samples


@mistake("bag_trees", "You draw the samples, but grow each tree on all of the data. Use its sample.")
def samples_unused(X, y, n_trees, max_depth, rng):
    return [grow_tree(X, y, max_depth)] * n_trees, draw_samples(y, n_trees, rng)


@mistake("bag_trees", "You never keep a sample of a single class. Keep every sample as it is drawn.")
def redraws_pure_samples(X, y, n_trees, max_depth, rng):
    samples = []
    while len(samples) < n_trees:
        rows = bootstrap(len(y), rng)
        if np.ptp(y[rows]) or not np.ptp(y):
            samples.append(rows)
    return [grow_tree(X[rows], y[rows], max_depth) for rows in samples], np.array(samples)


@mistake("predict_ensemble", "You average the labels. They are names, not amounts: take the commonest.")
def averages_labels(trees, X):
    return all_votes(trees, X).mean(axis=0).round()


@mistake("oob_error", "Every tree votes on every row. Only the trees that missed a row may vote on it.")
def all_trees_vote(trees, samples, X, y):
    return np.mean(predict_ensemble(trees, X) != y)


@mistake("oob_error", "A row's votes come from the trees that were grown on it. Use those that missed it.")
def in_bag_trees_vote(trees, samples, X, y):
    return np.mean(wrong_votes(trees, in_bag(samples), X, y))


@mistake("oob_error", "You divide by the number of all rows. Leave out those that no tree missed.")
def divides_by_all_rows(trees, samples, X, y):
    return np.sum(wrong_votes(trees, ~in_bag(samples), X, y)) / len(y)


@mistake("oob_error", "You average the errors of single trees. Take a vote on each row, then count errors.")
def averages_tree_errors(trees, samples, X, y):
    wrong = all_votes(trees, X) != y
    return np.mean([errors[unseen].mean() for errors, unseen in zip(wrong, ~in_bag(samples))])


@mistake("oob_error", "Your result is the out-of-bag accuracy. Return the share that is wrong.")
def oob_accuracy(trees, samples, X, y):
    return 1 - oob_error(trees, samples, X, y)


@mistake("oob_error", "You count votes only for the labels in y. A tree may predict another, and it may win.")
def only_labels_of_y(trees, samples, X, y):
    votes, unseen, names = all_votes(trees, X), ~in_bag(samples), np.unique(y)
    counts = np.array([np.sum((votes == name) & unseen, axis=0) for name in names])
    return np.mean((names[counts.argmax(axis=0)] != y)[unseen.any(axis=0)])


@mistake("grow_random_tree", "You draw features once for the whole tree. Draw afresh at every node.")
def features_per_tree(X, y, max_depth, n_features, rng):
    features = draw(X, n_features, rng)
    return build(X, y, max_depth, lambda X, y, path: best_split(X, y, features))


@mistake("grow_random_tree", "A node can draw one feature twice, and so see too few. Do not replace them.")
def features_with_replacement(X, y, max_depth, n_features, rng):
    def choose(X, y, path):
        return best_split(X, y, np.unique(rng.choice(X.shape[1], n_features)).tolist())

    return build(X, y, max_depth, choose)


@mistake("grow_random_tree", "Your nodes always take the best of all features. Offer only n_features.")
def every_feature_offered(X, y, max_depth, n_features, rng):
    return grow_tree(X, y, max_depth)


@mistake("grow_random_tree", "You find a split when all the features drawn are constant. Make a leaf.")
def draws_until_it_can_split(X, y, max_depth, n_features, rng):
    def choose(X, y, path):
        while np.ptp(X, axis=0).any():
            if split := best_split(X, y, draw(X, n_features, rng)):
                return split

    return build(X, y, max_depth, choose)


@mistake("random_forest", "Your trees see every row once. A forest's trees need bootstrap samples too.")
def forest_without_bootstrap(X, y, n_trees, max_depth, n_features, rng):
    trees = [grow_random_tree(X, y, max_depth, n_features, rng) for _ in range(n_trees)]
    return trees, np.tile(np.arange(len(y)), (n_trees, 1))


@mistake("random_forest", "All your trees draw the same features. Pass one generator on, and never reseed.")
def one_seed_for_all_features(X, y, n_trees, max_depth, n_features, rng):
    samples, seed = draw_samples(y, n_trees, rng), rng.integers(2**32)
    trees = [
        grow_random_tree(X[s], y[s], max_depth, n_features, np.random.default_rng(seed)) for s in samples
    ]
    return trees, samples


@mistake(
    "random_forest", "Equal generators give different forests. Pass rng on to each tree, and make no other."
)
def features_from_a_new_generator(X, y, n_trees, max_depth, n_features, rng):
    samples = draw_samples(y, n_trees, rng)
    trees = [grow_random_tree(X[s], y[s], max_depth, n_features, np.random.default_rng()) for s in samples]
    return trees, samples


@mistake("random_forest", "Your trees draw no features, so this is plain bagging. Grow random trees.")
def only_bagging(X, y, n_trees, max_depth, n_features, rng):
    return bag_trees(X, y, n_trees, max_depth, rng)


@mistake("bias_variance", "Your variance divides by R - 1. The decomposition is exact when it divides by R.")
def divides_by_r_minus_1(predictions, truth):
    return bias_variance(predictions, truth)[0], predictions.var(axis=0, ddof=1).mean()


@mistake("bias_variance", "You average the bias and then square it. Square it at each point first.")
def squares_the_mean_bias(predictions, truth):
    return np.mean(predictions - truth) ** 2, bias_variance(predictions, truth)[1]


@mistake("bias_variance", "Your squared bias is the whole error. Average the predictions before comparing.")
def error_for_bias(predictions, truth):
    return np.mean((predictions - truth) ** 2), bias_variance(predictions, truth)[1]


@mistake("bias_variance", "Your variance is across test points. Take it across training sets, at each point.")
def variance_across_points(predictions, truth):
    return bias_variance(predictions, truth)[0], predictions.var(axis=1).mean()


@mistake("cross_validate", "You score each forest on rows that it was grown on. Score it on the unseen fold.")
def training_accuracy(X, y, folds, n_trees, max_depth, n_features, rng):
    _, forests = cross_validate(X, y, folds, n_trees, max_depth, n_features, rng)
    right = [predict_ensemble(trees, X[folds != k]) == y[folds != k] for k, (trees, _) in enumerate(forests)]
    return [np.mean(rows) for rows in right], forests


@mistake("cross_validate", "You grow on one fold and score on the rest. It is the other way round.")
def grows_on_the_fold(X, y, folds, n_trees, max_depth, n_features, rng):
    masks = [folds == k for k in np.unique(folds)]
    forests = [random_forest(X[m], y[m], n_trees, max_depth, n_features, rng) for m in masks]
    return [np.mean(predict_ensemble(f[0], X[~m]) == y[~m]) for f, m in zip(forests, masks)], forests


@mistake("cross_validate", "You return error rates. Return the share of each fold that is right.")
def error_rates(X, y, folds, n_trees, max_depth, n_features, rng):
    accuracies, forests = cross_validate(X, y, folds, n_trees, max_depth, n_features, rng)
    return 1 - accuracies, forests


@mistake("cross_validate", "Your forests are the same whatever rng is. Pass it on, and seed no other.")
def folds_with_own_seed(X, y, folds, n_trees, max_depth, n_features, rng):
    return cross_validate(X, y, folds, n_trees, max_depth, n_features, np.random.default_rng(0))


@fake("entropy")
def counts_the_classes(y):
    return np.log2(max(len(set(y)), 1))


@fake("best_split")
def median_of_the_first_feature(X, y, features):
    return features[0], np.median(X[:, features[0]])


@fake("grow_tree")
def majority_class(X, y, max_depth):
    return {"label": commonest(y)}


@fake("bootstrap")
def every_row_once(N, rng):
    return np.arange(N)


@fake("predict_ensemble")
def first_tree_decides(trees, X):
    return predict_tree(trees[0], X)


@fake("grow_random_tree")
def random_majority_class(X, y, max_depth, n_features, rng):
    return {"label": commonest(y)}


@fake("cross_validate")
def claims_a_good_accuracy(X, y, folds, n_trees, max_depth, n_features, rng):
    accuracies, forests = cross_validate(X, y, folds, n_trees, 0, n_features, rng)
    return np.full_like(accuracies, 0.95), forests


@mistake("grow_random_tree", "You draw a run of neighbouring features. Every subset must be equally likely.")
def run_of_neighbours(X, y, max_depth, n_features, rng):
    def choose(X, y, path):
        return best_split(X, y, np.roll(every_feature(X), rng.integers(X.shape[1]))[:n_features].tolist())

    return build(X, y, max_depth, choose)


def with_a_decoy(lies):
    rows = np.array([[a ^ b ^ lie, a, b] for a in (0, 1) for b in (0, 1) for lie in lies])
    return rows, rows[:, 1] ^ rows[:, 2]


@mistake("greedy_trap", "Some way of breaking ties fits your data. Make a useless split strictly the best.")
def only_a_tie():
    return with_a_decoy([0, 1])


@mistake("greedy_trap", "Greedy growth goes wrong, but on too few rows. What tempts it is too good a guide.")
def decoy_too_good():
    return with_a_decoy([0, 0, 0, 1])


@alternative("greedy_trap")
def two_decoys():
    X, y = with_a_decoy([0, 0, 0, 1, 1])
    return np.column_stack([X, 1 - X[:, 0]]).astype(bool).tolist(), 1 - y


def prefixes(N, positives, first, second):
    rows = np.arange(N)
    return np.column_stack([rows < first, rows < second]), rows < positives


@mistake("gain_against_error", "Column 0 has too little gain. Entropy rewards a pure side, and errors don't.")
def gain_agrees_with_error():
    return prefixes(20, 5, 10, 4)


@mistake("gain_against_error", "Column 0 leads in gain, but its stump is not yet worse by a tenth of N.")
def errors_too_close():
    return prefixes(20, 5, 10, 1)


@alternative("gain_against_error")
def mostly_positive():
    X, y = prefixes(100, 25, 50, 11)
    return ~X, ~y


@mistake("worst_vote", "Your vote does as well as one member. Members who differ can do worse together.")
def identical_members(B, M, k):
    return np.tile(np.arange(M) < k, (B, 1))


@mistake("worst_vote", "Your vote beats its members. Spreading right answers evenly is the best case.")
def spread_evenly(B, M, k):
    return [np.roll(np.arange(M) < k, b * k) for b in range(B)]


@alternative("worst_vote")
def filled_row_by_row(B, M, k):
    """The members with the most right answers left to place take each row."""
    left, columns = np.full(B, k), []
    won = int(np.sum(worst_vote(B, M, k).sum(axis=0) == B))
    for size in [B] * won + [B // 2] * (M - won):
        column = np.isin(np.arange(B), np.argsort(-left)[:size]) & (left > 0)
        left -= column
        columns.insert(0, column)
    return np.column_stack(columns)


@fake("small_tree")
def grown_greedily(X, y):
    return grow_tree(X, y, 2)
