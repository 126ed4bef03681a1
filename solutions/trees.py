"""Information, trees and ensembles.

Points are the rows of the float array X. Labels are integers from 0 up, not always consecutive. No function
may change its arguments, and every random draw comes from `rng`.

A tree is nested dicts. A leaf is {"label": c}, and any other node is
{"feature": j, "threshold": t, "left": tree, "right": tree}, which sends x left if x[j] <= t.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Ints = NDArray[np.int64]
Tree = dict[str, Any]
Ensemble = tuple[list[Tree], Ints]


def entropy(y: Ints) -> float:
    """The entropy, in bits, of the distribution of the labels in y.

    y: (N,), labels, not probabilities or counts. An empty y has entropy 0.

    >>> entropy(np.array([0, 0, 3, 7]))
    1.5
    """
    # BEGIN SOLUTION
    _, counts = np.unique(y, return_counts=True)
    p = counts / len(y)
    return float(p @ np.log2(1 / p))
    # END SOLUTION


def conditional_entropy(x: NDArray[Any], y: Ints) -> float:
    """H(y | x) in bits: the entropy left in the labels once the attribute x is known.

    x: (N,), integers or booleans, with each distinct value making a group; y: (N,); N >= 1.

    >>> conditional_entropy(np.array([5, 5, 2, 2]), np.array([0, 1, 1, 1]))
    0.5
    """
    # BEGIN SOLUTION
    groups = [np.compress(x == value, y) for value in np.unique(x)]
    return sum(len(group) / len(y) * entropy(group) for group in groups)
    # END SOLUTION


def information_gain(x: NDArray[Any], y: Ints) -> float:
    """How many bits the attribute x tells about the labels.

    x and y are as for conditional_entropy.

    >>> information_gain(np.array([True, True, False, False]), np.array([0, 1, 2, 2]))
    1.0
    """
    # BEGIN SOLUTION
    return entropy(y) - conditional_entropy(x, y)
    # END SOLUTION


# BEGIN SOLUTION
def _total_bits(counts: Ints) -> Array:
    """n H for each row of class counts, where n is the row's sum. A count of 0 adds nothing."""
    n = counts.sum(axis=1, keepdims=True)
    bits: Array = np.sum(counts * np.log2(n / np.maximum(counts, 1)), axis=1)
    return bits


# END SOLUTION
def best_split(X: Array, y: Ints, features: list[int]) -> tuple[int, float] | None:
    """The test X[:, feature] <= threshold with the greatest information gain, among the given features.

    X: (N, D); y: (N,); features: a non-empty list of distinct column numbers, in any order.
    Returns (feature, threshold), where feature is a column number of X. A split must leave a row on each
    side, and its gain may be 0. Returns None only if every given feature is constant.
    Any best split is right, as is any threshold that divides the rows in the same way.

    >>> X = np.array([[1.0, 8.0], [2.0, 2.0], [3.0, 6.0]])
    >>> feature, threshold = best_split(X, np.array([1, 0, 1]), [0, 1])
    >>> int(feature), bool(2 <= threshold < 6)
    (1, True)
    """
    # BEGIN SOLUTION
    columns = X[:, features]
    order = np.argsort(columns, axis=0)
    values = np.take_along_axis(columns, order, axis=0)
    # A candidate cuts sorted column k after row i, where the value rises.
    i, k = np.nonzero(values[:-1] < values[1:])
    if len(i) == 0:
        return None
    is_class = y[:, None] == np.unique(y)
    left = np.cumsum(is_class[order], axis=0)[i, k]
    right = is_class.sum(axis=0) - left
    best = np.argmin(_total_bits(left) + _total_bits(right))
    low, high = values[i, k][best], values[i + 1, k][best]
    # The midpoint of two neighbouring floats can round up to the higher one, which must go right.
    return int(features[k[best]]), float(min((low + high) / 2, np.nextafter(high, low)))
    # END SOLUTION


# BEGIN SOLUTION
def _majority(labels: Ints) -> int:
    return int(np.bincount(labels).argmax())


def _grow(X: Array, y: Ints, max_depth: int | None, choose_features: Any, depth: int = 0) -> Tree:
    """Calls choose_features() afresh at each node that it tries to split."""
    finished = depth == max_depth or y.min() == y.max()
    split = None if finished else best_split(X, y, choose_features())
    if split is None:
        return {"label": _majority(y)}
    feature, threshold = split
    left = X[:, feature] <= threshold
    return {
        "feature": feature,
        "threshold": threshold,
        "left": _grow(X[left], y[left], max_depth, choose_features, depth + 1),
        "right": _grow(X[~left], y[~left], max_depth, choose_features, depth + 1),
    }


# END SOLUTION
def grow_tree(X: Array, y: Ints, max_depth: int | None) -> Tree:
    """A tree in which every split is a best one, over all features, for the rows that reach it.

    X: (N, D); y: (N,); N >= 1. The root has depth 0, and max_depth is at least 0, or None for no limit.
    A node is a leaf exactly when its depth is max_depth, its labels are all the same, or it has no split.
    A leaf holds the commonest label of its rows, or any one of those that tie.

    >>> tree = grow_tree(np.array([[1.0], [2.0], [4.0]]), np.array([3, 3, 5]), None)
    >>> int(tree["feature"]), int(tree["left"]["label"]), int(tree["right"]["label"])
    (0, 3, 5)
    """
    # BEGIN SOLUTION
    _, D = X.shape
    return _grow(X, y, max_depth, lambda: list(range(D)))
    # END SOLUTION


def predict_tree(tree: Tree, X: Array) -> Ints:
    """The label of the leaf that each row of X reaches. A value equal to a threshold goes left.

    tree: may be a single leaf; X: (M, D). Returns (M,).

    >>> stump = {"feature": 0, "threshold": 2.0, "left": {"label": 3}, "right": {"label": 5}}
    >>> predict_tree(stump, np.array([[9.0], [2.0]]))
    array([5, 3])
    """
    # BEGIN SOLUTION
    if tree.get("left") is None:
        return np.full(len(X), tree["label"], dtype=np.int64)
    left = X[:, tree["feature"]] <= tree["threshold"]
    labels = np.empty(len(X), dtype=np.int64)
    labels[left] = predict_tree(tree["left"], X[left])
    labels[~left] = predict_tree(tree["right"], X[~left])
    return labels
    # END SOLUTION


def bootstrap(N: int, rng: np.random.Generator) -> Ints:
    """N row numbers, drawn independently and uniformly from 0 to N - 1.

    N >= 1. Returns (N,), in any order.

    >>> bootstrap(1, np.random.default_rng(0))
    array([0])
    """
    # BEGIN SOLUTION
    return rng.integers(N, size=N)
    # END SOLUTION


def bag_trees(X: Array, y: Ints, n_trees: int, max_depth: int | None, rng: np.random.Generator) -> Ensemble:
    """Trees grown as by grow_tree, each on a bootstrap sample of its own.

    X: (N, D); y: (N,); n_trees >= 1. Returns (trees, samples): a list of n_trees trees, and an integer
    array of shape (n_trees, N) whose row b holds the row numbers, with repeats, that tree b was grown on.

    >>> trees, samples = bag_trees(np.eye(3), np.array([0, 1, 1]), 2, None, np.random.default_rng(0))
    >>> len(trees), np.shape(samples)
    (2, (2, 3))
    """
    # BEGIN SOLUTION
    samples = np.array([bootstrap(len(y), rng) for _ in range(n_trees)])
    return [grow_tree(X[rows], y[rows], max_depth) for rows in samples], samples
    # END SOLUTION


def predict_ensemble(trees: list[Tree], X: Array) -> Ints:
    """For each row of X, the label that most trees predict, or any one of those that tie.

    trees: a non-empty list; X: (M, D). Returns (M,).

    >>> predict_ensemble([{"label": 4}, {"label": 0}, {"label": 4}], np.zeros((2, 1)))
    array([4, 4])
    """
    # BEGIN SOLUTION
    votes = np.column_stack([predict_tree(tree, X) for tree in trees])
    return np.array([_majority(row) for row in votes])
    # END SOLUTION


def oob_error(trees: list[Tree], samples: Ints, X: Array, y: Ints) -> float:
    """The share of training rows that are misclassified by the vote of the trees that never saw them.

    trees and samples are as bag_trees returns them for X and y. A row that is in every sample has no vote,
    and counts in neither numerator nor denominator. At least one row has a vote. Ties may go either way.

    >>> trees, samples = [{"label": 0}, {"label": 1}], np.array([[0, 0, 1], [0, 2, 2]])
    >>> oob_error(trees, samples, np.zeros((3, 1)), np.array([0, 1, 1]))
    0.5
    """
    # BEGIN SOLUTION
    votes = np.column_stack([predict_tree(tree, X) for tree in trees])
    unseen = np.column_stack([~np.isin(np.arange(len(y)), rows) for rows in samples])
    voted = np.flatnonzero(unseen.any(axis=1))
    return float(np.mean([_majority(votes[i, unseen[i]]) != y[i] for i in voted]))
    # END SOLUTION


def grow_random_tree(
    X: Array, y: Ints, max_depth: int | None, n_features: int, rng: np.random.Generator
) -> Tree:
    """A tree like grow_tree's, but each node takes the best split among n_features random features.

    Every node draws afresh from all D features, uniformly and without replacement; 1 <= n_features <= D.
    If all that it draws are constant on its rows, it becomes a leaf. The tree is grown on X as given.

    >>> X = np.array([[1.0, 1.0], [2.0, 2.0]])
    >>> tree = grow_random_tree(X, np.array([3, 5]), None, 1, np.random.default_rng(0))
    >>> int(tree["feature"]) in (0, 1), int(tree["left"]["label"])
    (True, 3)
    """
    # BEGIN SOLUTION
    _, D = X.shape
    return _grow(X, y, max_depth, lambda: rng.permutation(D)[:n_features].tolist())
    # END SOLUTION


def random_forest(
    X: Array, y: Ints, n_trees: int, max_depth: int | None, n_features: int, rng: np.random.Generator
) -> Ensemble:
    """Trees grown as by grow_random_tree, each on a bootstrap sample of its own.

    Returns (trees, samples), as bag_trees does.

    >>> trees, samples = random_forest(np.eye(3), np.array([0, 1, 1]), 2, None, 1, np.random.default_rng(0))
    >>> len(trees), np.shape(samples)
    (2, (2, 3))
    """
    # BEGIN SOLUTION
    samples = np.array([bootstrap(len(y), rng) for _ in range(n_trees)])
    return [grow_random_tree(X[rows], y[rows], max_depth, n_features, rng) for rows in samples], samples
    # END SOLUTION


def bias_variance(predictions: Array, truth: Array) -> tuple[float, float]:
    """The squared bias and the variance of a learner, each averaged over M test points.

    predictions: (R, M), real numbers, with a row for each of R >= 1 training sets; truth: (M,).
    Returns (squared_bias, variance). The variance divides by R.

    >>> bias_variance(np.array([[1.0], [3.0]]), np.array([5.0]))
    (9.0, 1.0)
    """
    # BEGIN SOLUTION
    average = predictions.mean(axis=0)
    return float(np.mean((average - truth) ** 2)), float(np.mean((predictions - average) ** 2))
    # END SOLUTION


def cross_validate(
    X: Array,
    y: Ints,
    folds: Ints,
    n_trees: int,
    max_depth: int | None,
    n_features: int,
    rng: np.random.Generator,
) -> tuple[Array, list[Ensemble]]:
    """For each fold, a random forest grown on the other folds, and its accuracy on that fold.

    X: (N, D); y: (N,); folds: (N,), the fold of each row, using every number from 0 to K - 1, with K >= 2.
    Returns (accuracies, forests): an array of shape (K,) and a list of K pairs, both in the order of the
    fold numbers. forests[k] is the (trees, samples) of random_forest on the rows outside fold k, kept in
    their original order. So its samples number those rows from 0, and are not row numbers of X.

    >>> y = folds = np.array([0, 1, 1])
    >>> accuracies, forests = cross_validate(np.eye(3), y, folds, 5, None, 1, np.random.default_rng(0))
    >>> accuracies, [np.shape(samples) for trees, samples in forests]
    (array([0., 0.]), [(5, 2), (5, 1)])
    """
    # BEGIN SOLUTION
    accuracies, forests = [], []
    for k in np.unique(folds):
        test = folds == k
        trees, samples = random_forest(X[~test], y[~test], n_trees, max_depth, n_features, rng)
        accuracies.append(np.mean(predict_ensemble(trees, X[test]) == y[test]))
        forests.append((trees, samples))
    return np.array(accuracies), forests
    # END SOLUTION


def greedy_trap() -> tuple[Array, Ints]:
    """Data that some tree of depth 2 fits perfectly, but on which grow_tree errs on at least 30% of the rows.

    Returns (X, y), of shapes (N, D) and (N,), all 0 or 1, with N <= 40 and D <= 4. The greedy tree has
    max_depth = 2, and must be that bad however its ties are broken.

    >>> X, y = greedy_trap()
    >>> len(X) == len(y)
    True
    """
    # BEGIN SOLUTION
    # Columns 0 and 1 decide the label together, and gain nothing alone. Column 2 is a weak decoy.
    rows = [[a, b, a ^ b ^ lie] for a in (0, 1) for b in (0, 1) for lie in (0, 0, 1)]
    return np.array(rows, dtype=float), np.array([a ^ b for a, b, _ in rows])
    # END SOLUTION


def gain_against_error() -> tuple[Array, Ints]:
    """Data on which column 0 gains at least 0.02 bits more than column 1, but gives the worse stump.

    Returns (X, y), of shapes (N, 2) and (N,), all 0 or 1, with N <= 100. Column 0's stump must get at least
    N / 10 more rows wrong than column 1's. Each leaf predicts the commonest label of its rows.

    >>> X, y = gain_against_error()
    >>> np.shape(X) == (len(y), 2)
    True
    """
    # BEGIN SOLUTION
    # Column 0 makes half of the rows certain and leaves the rest a coin toss, which changes no prediction.
    rows = np.arange(20)
    return np.column_stack([rows < 10, rows < 2]).astype(float), (rows < 5).astype(np.int64)
    # END SOLUTION


def worst_vote(B: int, M: int, k: int) -> Ints:
    """B classifiers, each right on exactly k of M rows, whose majority vote is right on as few as possible.

    B is odd; 0 <= k <= M. Returns (B, M): entry (b, i) is 1 if classifier b is right on row i, and else 0.

    >>> np.sum(worst_vote(3, 10, 6), axis=1)
    array([6, 6, 6])
    """
    # BEGIN SOLUTION
    # Waste right answers: win a few rows unanimously, and lose each of the others by as little as one vote.
    minority = B // 2
    won = next(t for t in range(M + 1) if t * B + (M - t) * minority >= B * k)
    right = np.zeros((B, M), dtype=np.int64)
    right[:, :won] = 1
    for turn in range(B * (k - won)):
        right[turn // (k - won), won + turn % (M - won)] = 1
    return right
    # END SOLUTION


def small_tree(X: Array, y: Ints) -> Tree:
    """Your best tree of depth at most 2 for a problem drawn by trees_tools.hidden_tree. The method is yours.

    X: (200, 12), from 0 to 1; y: (200,), each 0 or 1.

    >>> X = np.random.default_rng(0).random((200, 12))
    >>> np.shape(predict_tree(small_tree(X, 1 * (X[:, 0] > 0.5)), X))
    (200,)
    """
    # BEGIN SOLUTION
    # Score every root with every child at once, on a grid of thresholds, by rows right less rows wrong.
    grid = np.linspace(0.35, 0.65, 16)
    goes_left = (X[:, :, None] <= grid).reshape(len(X), -1).astype(float)
    agreement = (2 * goes_left - 1) * (2 * y - 1)[:, None]
    left, right = goes_left.T @ agreement, (1 - goes_left).T @ agreement

    def node(test: int, if_true: Tree, if_false: Tree) -> Tree:
        feature, step = divmod(test, len(grid))
        return {"feature": feature, "threshold": float(grid[step]), "left": if_true, "right": if_false}

    def stump(scores: Array) -> Tree:
        test = int(np.abs(scores).argmax())
        label = int(scores[test] > 0)
        return node(test, {"label": label}, {"label": 1 - label})

    root = int(np.argmax(np.abs(left).max(axis=1) + np.abs(right).max(axis=1)))
    return node(root, stump(left[root]), stump(right[root]))
    # END SOLUTION
