"""Written by a model that saw only the built handout, and had not run a check."""

import math
from collections import Counter, defaultdict, deque

import numpy as np
from scipy.special import xlogy


def entropy(y):
    n = len(y)
    return sum(k / n * math.log2(n / k) for k in Counter(y).values())


def conditional_entropy(x, y):
    groups = defaultdict(list)
    for value, label in zip(x, y):
        groups[value].append(label)
    return sum(len(group) * entropy(group) for group in groups.values()) / len(y)


def information_gain(x, y):
    return entropy(y) - conditional_entropy(x, y)


def _cost(counts):
    """n H, in nats, for each row of class counts."""
    n = counts.sum(axis=1)
    return xlogy(n, n) - xlogy(counts, counts).sum(axis=1)


def best_split(X, y, features):
    X, y = np.asarray(X), np.asarray(y)
    classes, codes = np.unique(y, return_inverse=True)
    best, least = None, math.inf
    for j in features:
        values, rank = np.unique(X[:, j], return_inverse=True)
        if len(values) == 1:
            continue
        table = np.zeros((len(values), len(classes)))
        np.add.at(table, (rank, codes), 1)
        left = table.cumsum(axis=0)[:-1]
        costs = _cost(left) + _cost(table.sum(axis=0) - left)
        k = np.flatnonzero(costs == costs.min())[-1]
        if costs[k] <= least:
            best, least = (j, (values[k] + values[k + 1]) / 2), costs[k]
    return best


def _commonest(labels):
    return Counter(labels).most_common(1)[0][0]


def _grow(X, y, max_depth, choose):
    """Grows breadth first; choose() gives the features that a node may use."""
    X, y = np.asarray(X), np.asarray(y)
    root = {}
    queue = deque([(root, np.arange(len(y)), 0)])
    while queue:
        node, rows, depth = queue.popleft()
        split = None
        if depth != max_depth and len(set(y[rows])) > 1:
            split = best_split(X[rows], y[rows], choose())
        if split is None:
            node["label"] = _commonest(y[rows])
            continue
        j, t = split
        node.update(feature=j, threshold=t, left={}, right={})
        goes_left = X[rows, j] <= t
        queue.append((node["right"], rows[~goes_left], depth + 1))
        queue.append((node["left"], rows[goes_left], depth + 1))
    return root


def grow_tree(X, y, max_depth):
    return _grow(X, y, max_depth, lambda: list(range(len(X[0]))))


def _predict_one(node, x):
    while "label" not in node:
        node = node["left" if x[node["feature"]] <= node["threshold"] else "right"]
    return node["label"]


def predict_tree(tree, X):
    return np.array([_predict_one(tree, x) for x in X], dtype=int)


def bootstrap(N, rng):
    return np.repeat(np.arange(N), rng.multinomial(N, np.full(N, 1 / N)))


def _ensemble(X, y, n_trees, rng, grow):
    X, y = np.asarray(X), np.asarray(y)
    samples = np.array([bootstrap(len(y), rng) for _ in range(n_trees)])
    return [grow(X[rows], y[rows]) for rows in samples], samples


def bag_trees(X, y, n_trees, max_depth, rng):
    return _ensemble(X, y, n_trees, rng, lambda A, b: grow_tree(A, b, max_depth))


def predict_ensemble(trees, X):
    return np.array([_commonest(_predict_one(tree, x) for tree in trees) for x in X], dtype=int)


def oob_error(trees, samples, X, y):
    bags = [set(rows) for rows in samples]
    wrong = []
    for i, x in enumerate(X):
        votes = [_predict_one(tree, x) for tree, bag in zip(trees, bags) if i not in bag]
        if votes:
            wrong.append(_commonest(votes) != y[i])
    return np.mean(wrong)


def grow_random_tree(X, y, max_depth, n_features, rng):
    return _grow(X, y, max_depth, lambda: list(np.argsort(rng.random(len(X[0])))[:n_features]))


def random_forest(X, y, n_trees, max_depth, n_features, rng):
    return _ensemble(X, y, n_trees, rng, lambda A, b: grow_random_tree(A, b, max_depth, n_features, rng))


def bias_variance(predictions, truth):
    squared_bias = np.mean((np.mean(predictions, axis=0) - truth) ** 2)
    return squared_bias, np.mean(np.var(predictions, axis=0))


def cross_validate(X, y, folds, n_trees, max_depth, n_features, rng):
    X, y, folds = np.asarray(X), np.asarray(y), np.asarray(folds)
    accuracies, forests = [], []
    for k in range(folds.max() + 1):
        held = folds == k
        forest = random_forest(X[~held], y[~held], n_trees, max_depth, n_features, rng)
        forests.append(forest)
        accuracies.append(np.mean(predict_ensemble(forest[0], X[held]) == y[held]))
    return accuracies, forests
