"""Loops throughout. Every row of every feature is tried as a threshold, and scored by information_gain."""

import math

import numpy as np


def entropy(y):
    total = 0.0
    for label in np.unique(y):
        p = np.sum(y == label) / len(y)
        total -= p * math.log2(p)
    return total


def conditional_entropy(x, y):
    total = 0.0
    for value in np.unique(x):
        group = np.array([y[i] for i in range(len(y)) if x[i] == value])
        total += len(group) / len(y) * entropy(group)
    return total


def information_gain(x, y):
    return entropy(y) - conditional_entropy(x, y)


def best_split(X, y, features):
    best, best_gain = None, -math.inf
    for feature in features:
        for threshold in X[:, feature]:
            left = np.array([row[feature] <= threshold for row in X])
            gain = information_gain(left, y)
            if not left.all() and gain > best_gain:
                best, best_gain = (feature, threshold), gain
    return best


def commonest(labels):
    labels = list(labels)
    return max(labels, key=labels.count)


def grow(X, y, depth_left, n_features, rng):
    if depth_left == 0 or len(set(y)) == 1:
        return {"label": commonest(y)}
    features = list(range(X.shape[1]))
    while len(features) > n_features:
        features.pop(rng.integers(len(features)))
    split = best_split(X, y, features)
    if split is None:
        return {"label": commonest(y)}
    feature, threshold = split
    left = [i for i in range(len(y)) if X[i, feature] <= threshold]
    right = [i for i in range(len(y)) if i not in left]
    below = None if depth_left is None else depth_left - 1
    return {
        "feature": feature,
        "threshold": threshold,
        "left": grow(X[left], y[left], below, n_features, rng),
        "right": grow(X[right], y[right], below, n_features, rng),
    }


def grow_tree(X, y, max_depth):
    return grow(X, y, max_depth, X.shape[1], None)


def predict_tree(tree, X):
    labels = []
    for row in X:
        node = tree
        while "label" not in node:
            node = node["left"] if row[node["feature"]] <= node["threshold"] else node["right"]
        labels.append(node["label"])
    return labels


def bootstrap(N, rng):
    return [int(rng.random() * N) for _ in range(N)]


def bag_trees(X, y, n_trees, max_depth, rng):
    trees, samples = [], []
    for _ in range(n_trees):
        rows = bootstrap(len(y), rng)
        trees.append(grow_tree(X[rows], y[rows], max_depth))
        samples.append(rows)
    return trees, samples


def predict_ensemble(trees, X):
    return [commonest(predict_tree(tree, X[i : i + 1])[0] for tree in trees) for i in range(len(X))]


def oob_error(trees, samples, X, y):
    wrong = voted = 0
    for i in range(len(y)):
        voters = [tree for tree, rows in zip(trees, samples) if i not in rows]
        if voters:
            voted += 1
            wrong += predict_ensemble(voters, X[i : i + 1])[0] != y[i]
    return wrong / voted


def grow_random_tree(X, y, max_depth, n_features, rng):
    return grow(X, y, max_depth, n_features, rng)


def random_forest(X, y, n_trees, max_depth, n_features, rng):
    trees, samples = [], []
    for _ in range(n_trees):
        rows = bootstrap(len(y), rng)
        trees.append(grow_random_tree(X[rows], y[rows], max_depth, n_features, rng))
        samples.append(rows)
    return trees, samples


def bias_variance(predictions, truth):
    R, M = predictions.shape
    squared_bias = variance = 0.0
    for i in range(M):
        average = sum(predictions[r, i] for r in range(R)) / R
        squared_bias += (average - truth[i]) ** 2 / M
        for r in range(R):
            variance += (predictions[r, i] - average) ** 2 / (R * M)
    return [squared_bias, variance]


def cross_validate(X, y, folds, n_trees, max_depth, n_features, rng):
    accuracies, forests = [], []
    for k in range(max(folds) + 1):
        train = [i for i in range(len(y)) if folds[i] != k]
        test = [i for i in range(len(y)) if folds[i] == k]
        forests.append(random_forest(X[train], y[train], n_trees, max_depth, n_features, rng))
        guesses = predict_ensemble(forests[-1][0], X[test])
        accuracies.append(sum(guess == y[i] for guess, i in zip(guesses, test)) / len(test))
    return accuracies, forests
