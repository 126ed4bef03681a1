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
    raise NotImplementedError("question entropy")


def conditional_entropy(x: NDArray[Any], y: Ints) -> float:
    """H(y | x) in bits: the entropy left in the labels once the attribute x is known.

    x: (N,), integers or booleans, with each distinct value making a group; y: (N,); N >= 1.

    >>> conditional_entropy(np.array([5, 5, 2, 2]), np.array([0, 1, 1, 1]))
    0.5
    """
    raise NotImplementedError("question gain")


def information_gain(x: NDArray[Any], y: Ints) -> float:
    """How many bits the attribute x tells about the labels.

    x and y are as for conditional_entropy.

    >>> information_gain(np.array([True, True, False, False]), np.array([0, 1, 2, 2]))
    1.0
    """
    raise NotImplementedError("question gain")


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
    raise NotImplementedError("question split")


def grow_tree(X: Array, y: Ints, max_depth: int | None) -> Tree:
    """A tree in which every split is a best one, over all features, for the rows that reach it.

    X: (N, D); y: (N,); N >= 1. The root has depth 0, and max_depth is at least 0, or None for no limit.
    A node is a leaf exactly when its depth is max_depth, its labels are all the same, or it has no split.
    A leaf holds the commonest label of its rows, or any one of those that tie.

    >>> tree = grow_tree(np.array([[1.0], [2.0], [4.0]]), np.array([3, 3, 5]), None)
    >>> int(tree["feature"]), int(tree["left"]["label"]), int(tree["right"]["label"])
    (0, 3, 5)
    """
    raise NotImplementedError("question tree")


def predict_tree(tree: Tree, X: Array) -> Ints:
    """The label of the leaf that each row of X reaches. A value equal to a threshold goes left.

    tree: may be a single leaf; X: (M, D). Returns (M,).

    >>> stump = {"feature": 0, "threshold": 2.0, "left": {"label": 3}, "right": {"label": 5}}
    >>> predict_tree(stump, np.array([[9.0], [2.0]]))
    array([5, 3])
    """
    raise NotImplementedError("question tree")


def bootstrap(N: int, rng: np.random.Generator) -> Ints:
    """N row numbers, drawn independently and uniformly from 0 to N - 1.

    N >= 1. Returns (N,), in any order.

    >>> bootstrap(1, np.random.default_rng(0))
    array([0])
    """
    raise NotImplementedError("question bagging")


def bag_trees(X: Array, y: Ints, n_trees: int, max_depth: int | None, rng: np.random.Generator) -> Ensemble:
    """Trees grown as by grow_tree, each on a bootstrap sample of its own.

    X: (N, D); y: (N,); n_trees >= 1. Returns (trees, samples): a list of n_trees trees, and an integer
    array of shape (n_trees, N) whose row b holds the row numbers, with repeats, that tree b was grown on.

    >>> trees, samples = bag_trees(np.eye(3), np.array([0, 1, 1]), 2, None, np.random.default_rng(0))
    >>> len(trees), np.shape(samples)
    (2, (2, 3))
    """
    raise NotImplementedError("question bagging")


def predict_ensemble(trees: list[Tree], X: Array) -> Ints:
    """For each row of X, the label that most trees predict, or any one of those that tie.

    trees: a non-empty list; X: (M, D). Returns (M,).

    >>> predict_ensemble([{"label": 4}, {"label": 0}, {"label": 4}], np.zeros((2, 1)))
    array([4, 4])
    """
    raise NotImplementedError("question votes")


def oob_error(trees: list[Tree], samples: Ints, X: Array, y: Ints) -> float:
    """The share of training rows that are misclassified by the vote of the trees that never saw them.

    trees and samples are as bag_trees returns them for X and y. A row that is in every sample has no vote,
    and counts in neither numerator nor denominator. At least one row has a vote. Ties may go either way.

    >>> trees, samples = [{"label": 0}, {"label": 1}], np.array([[0, 0, 1], [0, 2, 2]])
    >>> oob_error(trees, samples, np.zeros((3, 1)), np.array([0, 1, 1]))
    0.5
    """
    raise NotImplementedError("question votes")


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
    raise NotImplementedError("question forest")


def random_forest(
    X: Array, y: Ints, n_trees: int, max_depth: int | None, n_features: int, rng: np.random.Generator
) -> Ensemble:
    """Trees grown as by grow_random_tree, each on a bootstrap sample of its own.

    Returns (trees, samples), as bag_trees does.

    >>> trees, samples = random_forest(np.eye(3), np.array([0, 1, 1]), 2, None, 1, np.random.default_rng(0))
    >>> len(trees), np.shape(samples)
    (2, (2, 3))
    """
    raise NotImplementedError("question forest")


def bias_variance(predictions: Array, truth: Array) -> tuple[float, float]:
    """The squared bias and the variance of a learner, each averaged over M test points.

    predictions: (R, M), real numbers, with a row for each of R >= 1 training sets; truth: (M,).
    Returns (squared_bias, variance). The variance divides by R.

    >>> bias_variance(np.array([[1.0], [3.0]]), np.array([5.0]))
    (9.0, 1.0)
    """
    raise NotImplementedError("question variance")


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
    raise NotImplementedError("question spam")


def greedy_trap() -> tuple[Array, Ints]:
    """Data that some tree of depth 2 fits perfectly, but on which grow_tree errs on at least 30% of the rows.

    Returns (X, y), of shapes (N, D) and (N,), all 0 or 1, with N <= 40 and D <= 4. The greedy tree has
    max_depth = 2, and must be that bad however its ties are broken.

    >>> X, y = greedy_trap()
    >>> len(X) == len(y)
    True
    """
    raise NotImplementedError("question trap")


def gain_against_error() -> tuple[Array, Ints]:
    """Data on which column 0 gains at least 0.02 bits more than column 1, but gives the worse stump.

    Returns (X, y), of shapes (N, 2) and (N,), all 0 or 1, with N <= 100. Column 0's stump must get at least
    N / 10 more rows wrong than column 1's. Each leaf predicts the commonest label of its rows.

    >>> X, y = gain_against_error()
    >>> np.shape(X) == (len(y), 2)
    True
    """
    raise NotImplementedError("question disagree")


def worst_vote(B: int, M: int, k: int) -> Ints:
    """B classifiers, each right on exactly k of M rows, whose majority vote is right on as few as possible.

    B is odd; 0 <= k <= M. Returns (B, M): entry (b, i) is 1 if classifier b is right on row i, and else 0.

    >>> np.sum(worst_vote(3, 10, 6), axis=1)
    array([6, 6, 6])
    """
    raise NotImplementedError("question outvoted")


def small_tree(X: Array, y: Ints) -> Tree:
    """Your best tree of depth at most 2 for a problem drawn by trees_tools.hidden_tree. The method is yours.

    X: (200, 12), from 0 to 1; y: (200,), each 0 or 1.

    >>> X = np.random.default_rng(0).random((200, 12))
    >>> np.shape(predict_tree(small_tree(X, 1 * (X[:, 0] > 0.5)), X))
    (200,)
    """
    raise NotImplementedError("question challenge")
