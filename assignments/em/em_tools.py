"""Given code: the penguins, clusters that defeat k-means, and a score for a clustering."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autograder.checkkit import read_table

Array = NDArray[np.float64]
Labels = NDArray[np.int64]

MEASURES = ("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g")
SPECIES = ("Adelie", "Chinstrap", "Gentoo")


def load_penguins() -> tuple[Array, Labels]:
    """The MEASURES of 342 penguins, each scaled to mean 0 and variance 1, and each one's place in SPECIES."""
    table = read_table("penguins", __file__)
    X = np.column_stack([table[measure] for measure in MEASURES])
    return (X - X.mean(axis=0)) / X.std(axis=0), np.searchsorted(SPECIES, table["species"])


def stripes(rng: np.random.Generator) -> tuple[Array, Labels]:
    """Two long, thin clusters side by side, and the cluster that each point came from."""
    labels = np.repeat([0, 1], 150)
    return rng.normal(size=(300, 2)) * [3.0, 0.3] + np.outer(labels, [2.0, 2.5]), labels


def core_and_halo(rng: np.random.Generator) -> tuple[Array, Labels]:
    """A tight cluster inside a broad one, and the cluster that each point came from."""
    labels = np.repeat([0, 1], 150)
    return rng.normal(size=(300, 2)) * np.where(labels == 0, 0.3, 3.0)[:, None], labels


def adjusted_rand_index(first: ArrayLike, second: ArrayLike) -> float:
    """How well two labellings agree on which pairs belong together: 1 is perfectly, and 0 is as by chance."""

    def pairs_together(*labellings: ArrayLike) -> float:
        _, sizes = np.unique(np.array(labellings).T, axis=0, return_counts=True)
        return float(np.sum(sizes * (sizes - 1) / 2))

    a, b, both = pairs_together(first), pairs_together(second), pairs_together(first, second)
    if a == b == both:
        return 1.0
    by_chance = a * b / pairs_together(np.zeros_like(first))
    return (both - by_chance) / ((a + b) / 2 - by_chance)
