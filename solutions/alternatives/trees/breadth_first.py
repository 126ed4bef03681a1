"""Grows from a queue, settles every tie for the last candidate, and puts thresholds near the top of the gap.

Nodes carry extra keys, samples come sorted, and each tree has a generator of its own.
"""

from collections import Counter, deque

import numpy as np


def bits(counts):
    n = sum(counts)
    return sum(c * np.log2(n / c) for c in counts if c)


def entropy(y):
    return bits(Counter(y.tolist()).values()) / max(len(y), 1)


def conditional_entropy(x, y):
    pairs = Counter(zip(x.tolist(), y.tolist()))
    return bits(pairs.values()) / len(y) - entropy(x)


def information_gain(x, y):
    return entropy(x) - conditional_entropy(y, x)


def best_split(X, y, features):
    best, least = None, np.inf
    for feature in features:
        rows = sorted(zip(X[:, feature].tolist(), y.tolist()))
        left, right = Counter(), Counter(y.tolist())
        for (value, label), (following, _) in zip(rows, rows[1:]):
            left[label] += 1
            right[label] -= 1
            if value < following and (cost := bits(left.values()) + bits(right.values())) <= least + 1e-9:
                best, least = [feature, value + 0.99 * (following - value)], cost
    return best


def winner(labels):
    return max((count, label) for label, count in Counter(labels).items())[1]


def grow(X, y, max_depth, offer):
    root = {}
    queue = deque([(root, np.arange(len(y)), 0)])
    while queue:
        node, rows, depth = queue.popleft()
        node.update(label=winner(y[rows]), size=len(rows), left=None, right=None)
        if (max_depth is None or depth < max_depth) and np.ptp(y[rows]) > 0:
            split = best_split(X[rows], y[rows], offer())
            if split is not None:
                node.update(feature=split[0], threshold=split[1], left={}, right={})
                right = X[rows, split[0]] > split[1]
                queue.append((node["right"], rows[right], depth + 1))
                queue.append((node["left"], rows[~right], depth + 1))
    return root


def grow_tree(X, y, max_depth):
    return grow(X, y, max_depth, lambda: list(range(X.shape[1])))


def predict_tree(tree, X):
    labels, stack = np.zeros(len(X)), [(tree, np.arange(len(X)))]
    while stack:
        node, rows = stack.pop()
        if node.get("left"):
            right = X[rows, node["feature"]] > node["threshold"]
            stack += [(node["left"], rows[~right]), (node["right"], rows[right])]
        else:
            labels[rows] = node["label"]
    return labels


def bootstrap(N, rng):
    return np.repeat(np.arange(N), rng.multinomial(N, np.full(N, 1 / N)))


def bag_trees(X, y, n_trees, max_depth, rng):
    samples = [bootstrap(len(y), child) for child in rng.spawn(n_trees)]
    return tuple(grow_tree(X[rows], y[rows], max_depth) for rows in samples), samples


def predict_ensemble(trees, X):
    return [winner(votes) for votes in zip(*(predict_tree(tree, X) for tree in trees))]


def oob_error(trees, samples, X, y):
    ballots = {}
    for tree, rows in zip(trees, samples):
        unseen = np.setdiff1d(np.arange(len(y)), rows)
        for i, vote in zip(unseen, predict_tree(tree, X[unseen])):
            ballots.setdefault(i, []).append(vote)
    return 1 - np.mean([winner(votes) == y[i] for i, votes in ballots.items()])


def grow_random_tree(X, y, max_depth, n_features, rng):
    return grow(X, y, max_depth, lambda: np.argsort(rng.random(X.shape[1]))[:n_features].tolist())


def random_forest(X, y, n_trees, max_depth, n_features, rng):
    trees, samples = [], []
    for child in rng.spawn(n_trees):
        samples.append(bootstrap(len(y), child))
        trees.append(grow_random_tree(X[samples[-1]], y[samples[-1]], max_depth, n_features, child))
    return [trees, np.stack(samples)]


def bias_variance(predictions, truth):
    variance = predictions.var(axis=0).mean()
    return np.array([np.mean((predictions - truth) ** 2) - variance, variance])


def cross_validate(X, y, folds, n_trees, max_depth, n_features, rng):
    forests, guesses = deque(), np.zeros(len(y))
    for k in range(folds.max(), -1, -1):
        forest = random_forest(X[folds != k], y[folds != k], n_trees, max_depth, n_features, rng)
        guesses[folds == k] = predict_ensemble(forest[0], X[folds == k])
        forests.appendleft(forest)
    return np.bincount(folds, guesses == y) / np.bincount(folds), list(forests)
