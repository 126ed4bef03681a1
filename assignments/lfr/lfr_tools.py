"""Given code: the two data sets, splits and a starting point for LFR."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograder.checkkit import read_table

Array = NDArray[np.float64]
Data = tuple[Array, Array, Array]  # X, t, s

# Few enough features for a fit to take a moment. Marriage is a strong proxy for sex in this data.
SMALL = ["age", "education_num", "hours_per_week", "capital_gain", "marital_status=Married-civ-spouse"]


class People(NamedTuple):
    """Features X (N, D), targets t (N,), groups s (N,) and the names of the D features."""

    X: Array
    t: Array
    s: Array
    names: list[str]

    def take(self, rows: NDArray[Any], features: list[str] | None = None) -> Data:
        """(X, t, s) for some rows, with all the features or the named ones."""
        X = self.X[rows]
        if features is not None:
            X = X[:, [self.names.index(name) for name in features]]
        return X, self.t[rows], self.s[rows]


def _encode(
    columns: dict[str, NDArray[Any]], train: NDArray[np.bool_], binarise: bool
) -> tuple[Array, list[str]]:
    """Numbers are standardised, or split at the median. Each category of at least 1% gets an indicator."""
    features = {}
    for name, column in columns.items():
        seen = column[train]
        if column.dtype.kind != "f":
            for value, count in zip(*np.unique(seen, return_counts=True)):
                if count >= 0.01 * len(seen):
                    features[f"{name}={value}"] = column == value
        elif binarise:
            features[name] = column > np.median(seen)
        else:
            features[name] = (column - seen.mean()) / seen.std()
    return np.column_stack(list(features.values())).astype(float), list(features)


@cache
def load_adult(binarise: bool = False) -> tuple[People, People]:
    """Adult, as (train, test). t = 1 is an income over $50,000; s = 1 is female. Sex is not in X."""
    columns = read_table("adult", __file__)
    train = columns.pop("part") == "train"
    t, s = columns.pop("high_income"), (columns.pop("sex") == "Female").astype(float)
    X, names = _encode(columns, train, binarise)
    return People(X[train], t[train], s[train], names), People(X[~train], t[~train], s[~train], names)


@cache
def load_german(binarise: bool = False) -> People:
    """German Credit, scaled as a whole. t = 1 is good credit; s = 1 is age 25 or under. X omits age."""
    columns = read_table("german", __file__)
    t, s = columns.pop("good"), (columns.pop("age") <= 25).astype(float)
    X, names = _encode(columns, np.ones(len(t), dtype=bool), binarise)
    return People(X, t, s, names)


def split(people: People, sizes: list[int], rng: np.random.Generator) -> list[Data]:
    """Disjoint random samples of the given sizes."""
    if sum(sizes) > len(people.t):
        raise ValueError(f"The sizes add up to {sum(sizes)}, but there are only {len(people.t)} people.")
    return [people.take(rows) for rows in np.split(rng.permutation(len(people.t)), np.cumsum(sizes))[:-1]]


def small_adult(sizes: list[int], rng: np.random.Generator) -> list[Data]:
    """Disjoint samples of Adult's training part with the SMALL features, each half rich and half not.

    So a constant prediction has accuracy 1/2. Within each half the sexes keep their proportions.
    """
    people, _ = load_adult()
    samples: list[list[int]] = [[] for _ in sizes]
    for target in (0, 1):
        half = people.t == target
        women = [round(size // 2 * people.s[half].mean()) for size in sizes]
        for group, counts in [(1, women), (0, [size // 2 - n for size, n in zip(sizes, women)])]:
            rows = rng.choice(np.flatnonzero(half & (people.s == group)), sum(counts), replace=False)
            for sample, part in zip(samples, np.split(rows, np.cumsum(counts))):
                sample.extend(part)
    return [people.take(rng.permutation(sample), SMALL) for sample in samples]


def with_ones(X: Array) -> Array:
    """X with a last column of ones, whose weight is an intercept."""
    return np.column_stack([X, np.ones(len(X))])


def start(X: Array, t: Array, K: int, rng: np.random.Generator, people: int = 20) -> tuple[Array, Array]:
    """A starting (mu, w). Prototype k averages a few people with target k mod 2; w_k leans that way."""
    targets = np.arange(K) % 2
    mu = np.array([rng.choice(X[t == target], people).mean(axis=0) for target in targets])
    return mu, 2.0 * targets - 1
