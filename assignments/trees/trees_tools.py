"""Given code: the data sets, folds, and ways to look at a tree."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checkkit import integers, number, parts, read_table, require

Array = NDArray[np.float64]
Ints = NDArray[np.int64]
Tree = dict[str, Any]

CENTRE, RADIUS = (0.55, 0.1), 0.9


def load_spambase() -> tuple[Array, Ints, list[str]]:
    """4,601 emails with 57 features, their labels (1 is spam), and the features' names. Spam comes first."""
    table = read_table("spambase", __file__)
    y = table.pop("spam").astype(np.int64)
    return np.column_stack(list(table.values())), y, list(table)


def restaurant() -> tuple[dict[str, Ints], Ints]:
    """Two attributes of twelve visits to restaurants, and whether the diner waited for a table.

    Patrons: 0 none, 1 some, 2 full. Type: 0 French, 1 Thai, 2 burger, 3 Italian.
    """
    attributes = {
        "Patrons": np.array([1, 2, 1, 2, 2, 1, 0, 1, 2, 2, 0, 2]),
        "Type": np.array([0, 1, 2, 1, 0, 3, 2, 1, 2, 3, 1, 2]),
    }
    return attributes, np.array([1, 0, 1, 1, 0, 1, 0, 1, 0, 0, 0, 1])


def disc(N: int, noise: float, rng: np.random.Generator) -> tuple[Array, Ints]:
    """Synthetic points of a square, labelled 1 inside a disc. Each label is flipped with chance `noise`."""
    X = rng.uniform(-1, 1, size=(N, 2))
    inside = np.linalg.norm(X - CENTRE, axis=1) <= RADIUS
    return X, (inside ^ (rng.random(N) < noise)).astype(np.int64)


def hidden_tree(rng: np.random.Generator) -> tuple[Array, Ints, Array, Ints]:
    """A synthetic (X, y, X_test, y_test), labelled by a new tree of depth 2. Only y has noise."""
    X = rng.random((700, 12))
    root, left, right = (X[:, rng.permutation(12)[:3]] <= rng.uniform(0.35, 0.65, 3)).T
    y = np.where(root, left ^ rng.integers(2), right ^ rng.integers(2))
    return X[:200], y[:200] ^ (rng.random(200) < 0.15), X[200:], y[200:]


def challenge_accuracy(
    learn: Callable[..., Any], predict: Callable[..., Any], rng: np.random.Generator, problems: int = 20
) -> float:
    """The challenge's measure: the mean test accuracy of learn's trees. `predict` is your predict_tree."""
    accuracies = []
    for _ in range(problems):
        X, y, X_test, y_test = hidden_tree(rng)
        accuracies.append(np.mean(np.equal(predict(read_small_tree(learn(X, y)), X_test), y_test)))
    return float(np.mean(accuracies))


def make_folds(N: int, K: int, rng: np.random.Generator) -> Ints:
    """A random fold from 0 to K - 1 for each of N rows. The folds' sizes differ by at most one."""
    return rng.permutation(N) % K


def is_leaf(node: Tree) -> bool:
    return node.get("left") is None


def nodes(tree: Tree) -> Iterator[Tree]:
    """The root, then every node on its left, then every node on its right."""
    yield tree
    if not is_leaf(tree):
        yield from nodes(tree["left"])
        yield from nodes(tree["right"])


def describe(tree: Tree, names: Sequence[str], indent: str = "") -> str:
    """A tree as lines of if and else, for printing."""
    if is_leaf(tree):
        return f"{indent}predict {tree['label']}"
    left, right = (describe(tree[side], names, indent + "    ") for side in ("left", "right"))
    return f"{indent}if {names[tree['feature']]} <= {tree['threshold']:.4g}:\n{left}\n{indent}else:\n{right}"


# The checks read your answers with the functions below.


def _whole(value: Any, what: str, below: int | None = None) -> int:
    if type(value) is int and 0 <= value < (below or 2**31):
        return value
    return int(integers(value, (), what, below))


def read_split(answer: Any, D: int) -> tuple[int, float] | None:
    if answer is None:
        return None
    feature, threshold = parts(answer, "feature", "threshold")
    return _whole(feature, "the feature", D), number(threshold, "the threshold")


def read_tree(node: Any, D: int) -> Tree:
    """A copy with plain numbers and no extra keys, or a failure that says what is malformed."""
    if not isinstance(node, dict):
        kind = type(node).__name__
        require(False, f"Every node of a tree must be a dict, and one is a {kind}.", kind)
    keys = ["label"] if is_leaf(node) else ["feature", "threshold", "left", "right"]
    if missing := [key for key in keys if key not in node]:
        require(False, f"A node needs the keys {keys}, and one has {list(node)[:8]}.", missing)
    if is_leaf(node):
        return {"label": _whole(node["label"], "a leaf's label")}
    return {
        "feature": _whole(node["feature"], "a node's feature", D),
        "threshold": number(node["threshold"], "a node's threshold"),
        "left": read_tree(node["left"], D),
        "right": read_tree(node["right"], D),
    }


def read_sample(answer: Any, N: int) -> Ints:
    """N row numbers. A failure records the kind of fault, which does not depend on the draw."""
    rows = integers(answer, (None,), "a sample")
    require(len(rows) == N, f"A sample of {N} rows must hold {N} row numbers, not {len(rows)}.", "length")
    require(rows.min() >= 0 and rows.max() < N, f"Row numbers must be from 0 to {N - 1}.", "range")
    return rows


def read_ensemble(answer: Any, n_trees: int, N: int, D: int) -> tuple[list[Tree], Ints]:
    trees, samples = parts(answer, "trees", "samples")
    for name, items in [("trees", trees), ("samples", samples)]:
        listed = isinstance(items, list | tuple) or np.ndim(items) > 0
        require(listed and len(items) == n_trees, f"Expected {n_trees} {name}, in a list or array.", name)
    return [read_tree(tree, D) for tree in trees], np.array([read_sample(rows, N) for rows in samples])


def outline(tree: Tree) -> str:
    """A tree on one line. Thresholds are rounded down, which changes nothing on whole-numbered data."""
    if is_leaf(tree):
        return str(tree["label"])
    test = f"x{tree['feature']} <= {math.floor(tree['threshold'])}"
    return f"(if {test}: {outline(tree['left'])}, else {outline(tree['right'])})"


def features_used(tree: Tree) -> set[int]:
    return {node["feature"] for node in nodes(tree) if not is_leaf(node)}


def expect_fresh_samples(samples: Ints) -> None:
    """For 25 rows or more, where two bootstrap samples all but never match and each has a repeat."""
    repeats = all(len(set(rows)) < len(rows) for rows in samples.tolist())
    require(repeats, "A sample holds every row once, so it was not drawn with replacement.", "no repeats")
    different = len(np.unique(np.sort(samples), axis=0))
    message = f"Each tree needs a sample of its own, but the {len(samples)} trees share {different}."
    require(different == len(samples), message, different)


def _depth(tree: Tree) -> int:
    return 0 if is_leaf(tree) else 1 + max(_depth(tree["left"]), _depth(tree["right"]))


def read_small_tree(answer: Any) -> Tree:
    """An answer to the challenge."""
    tree = read_tree(answer, 12)
    require(_depth(tree) <= 2, f"The depth may be at most 2, and is {_depth(tree)}.")
    return tree


def read_binary(answer: Any, most_rows: int, columns: range) -> tuple[Ints, Ints]:
    """The (X, y) of an answer to `trap` or `disagree`."""
    X, y = parts(answer, "X", "y")
    X = integers(X, (None, None), "X", below=2)
    require(1 <= len(X) <= most_rows, f"X needs from 1 to {most_rows} rows, and has {len(X)}.")
    require(X.shape[1] in columns, f"X has {X.shape[1]} columns. The numbers allowed are {list(columns)}.")
    return X, integers(y, (len(X),), "y", below=2)


def read_votes(answer: Any, B: int, M: int, k: int) -> Ints:
    """An answer to `outvoted`."""
    right = integers(answer, (B, M), "the table", below=2)
    require(np.all(right.sum(axis=1) == k), f"Each classifier must be right on exactly {k} rows.")
    return right
