"""One grower with optional arguments, as in a library.

Gains come from contingency tables, and tied splits are settled by a hash.
"""

import numpy as np
from scipy.special import entr


def entropy(y):
    return entr(np.bincount(y) / max(len(y), 1)).sum() / np.log(2)


def joint(x, y):
    groups = np.unique(x, return_inverse=True)[1]
    table = np.zeros((groups.max() + 1, y.max() + 1))
    np.add.at(table, (groups, y), 1 / len(y))
    return table


def conditional_entropy(x, y):
    table = joint(x, y)
    return (entr(table).sum() - entr(table.sum(axis=1)).sum()) / np.log(2)


def information_gain(x, y):
    return entropy(y) - conditional_entropy(x, y)


def best_split(X, y, features):
    scored = []
    for j in features:
        values = np.unique(X[:, j])
        for t in (values[:-1] + values[1:]) / 2:
            scored.append((round(information_gain(X[:, j] <= t, y), 9), hash((j, t)), j, t))
    return np.array(max(scored)[2:]) if scored else None


def grow_tree(X, y, max_depth, n_features=None, rng=None):
    D = X.shape[1]
    if max_depth == 0 or np.all(y == y[0]) or np.all(X[0] == X):
        return {"label": np.bincount(y).argmax()}
    split = best_split(X, y, np.arange(D) if rng is None else rng.choice(D, n_features, replace=False))
    if split is None:
        return {"label": np.bincount(y).argmax()}
    node = {"feature": int(split[0]), "threshold": split[1]}
    left = X[:, node["feature"]] <= node["threshold"]
    for side, rows in [("right", ~left), ("left", left)]:
        node[side] = grow_tree(X[rows], y[rows], max_depth and max_depth - 1, n_features, rng)
    return node


def predict_tree(tree, X):
    if "feature" not in tree:
        return np.repeat(tree["label"], len(X))
    left = X[:, tree["feature"]] <= tree["threshold"]
    return np.where(left, predict_tree(tree["left"], X), predict_tree(tree["right"], X))


def bootstrap(N, rng):
    return rng.choice(N, N)


def bag_trees(X, y, n_trees, max_depth, rng):
    return random_forest(X, y, n_trees, max_depth, X.shape[1], rng)


def ballots(trees, X):
    votes = np.array([predict_tree(tree, X) for tree in trees])
    return np.eye(votes.max() + 1)[votes]


def predict_ensemble(trees, X):
    return ballots(trees, X).sum(axis=0).argmax(axis=1)


def oob_error(trees, samples, X, y):
    unseen = np.ones(samples.shape)
    np.put_along_axis(unseen, samples, 0, axis=1)
    counts = np.einsum("bi,bic->ic", unseen, ballots(trees, X))
    return np.average(counts.argmax(axis=1) != y, weights=counts.any(axis=1))


def grow_random_tree(X, y, max_depth, n_features, rng):
    return grow_tree(X, y, max_depth, n_features, rng)


def random_forest(X, y, n_trees, max_depth, n_features, rng):
    samples = rng.integers(len(y), size=(len(y), n_trees)).T
    return np.array([grow_random_tree(X[s], y[s], max_depth, n_features, rng) for s in samples]), samples


def bias_variance(predictions, truth):
    errors = predictions - truth
    return np.square(errors.mean(axis=0)).mean(), errors.var(axis=0).mean()


def cross_validate(X, y, folds, n_trees, max_depth, n_features, rng):
    masks = folds == np.unique(folds)[:, None]
    forests = [random_forest(X[~m], y[~m], n_trees, max_depth, n_features, rng) for m in masks]
    return tuple(np.mean(predict_ensemble(f[0], X[m]) == y[m]) for f, m in zip(forests, masks)), forests
