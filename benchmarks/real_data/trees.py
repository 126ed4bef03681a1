"""What the trees reference measures on Spambase."""

import numpy as np

from assignments.trees.trees_tools import load_spambase, make_folds
from solutions import trees


def rows() -> list[tuple[str, str, str]]:
    """Gives the data, the measure and the result of each experiment."""
    X, y, _ = load_spambase()
    rng = np.random.default_rng(0)
    folds = make_folds(len(y), 5, rng)
    one_tree = [
        np.mean(trees.predict_tree(trees.grow_tree(X[~test], y[~test], None), X[test]) == y[test])
        for test in (folds == k for k in range(5))
    ]
    bagged, _ = trees.cross_validate(X, y, folds, 25, None, X.shape[1], rng)
    forest, _ = trees.cross_validate(X, y, folds, 25, None, 7, rng)
    accuracies = {
        "one tree": np.mean(one_tree),
        "25 bagged trees": bagged.mean(),
        "a forest of 25 (7 features a node)": forest.mean(),
    }
    return [
        ("Spambase", f"five-fold accuracy of {name}", f"{value:.3f}") for name, value in accuracies.items()
    ]
